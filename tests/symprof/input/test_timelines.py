"""Events and heap levels follow their samples through reading, merging, filters and saving."""

import json

import pytest

from harness import TESTS, pprof, symprof, wire
from harness.made_up_files import START_NS, process
from harness.made_up_timelines import MONOTONIC_NS, timed_heap, timed_process
from harness.report_reading import MS, go_total, report, saved


def events_of(profile):
    return [(s.leaf, e.start_us, e.weight_ns, e.continues) for e, s in profile.events()]


def parent_and_child(save, **child_facts):
    events = [(10, "main;plan", -0.001, 0.2), (11, "run;work", 0.5, 0.1, dict(continues=True))]
    child = timed_process(20, [(20, "main;build", 0.25, 0.3)], **{"start": 1, **child_facts})
    save(child, "cpu.prof_20")
    return save(timed_process(10, events, seconds=2, root=1), "cpu.prof")


PLAN, WORK = ("plan", -1000, 200 * MS, False), ("work", 500_000, 100 * MS, True)
BUILD = ("build", 1_250_000, 300 * MS, False)


def test_processes_line_up_and_are_saved(save):
    first = saved(parent_and_child(save))
    assert first.time_nanos == START_NS and events_of(first) == [PLAN, WORK, BUILD]
    again = symprof("--proto", parent_and_child(save), binary=True).stdout
    assert events_of(saved(save(again))) == [PLAN, WORK, BUILD]


def test_a_change_of_date_does_not_move_events(save):
    path = parent_and_child(save, start=3601, monotonic_ns=MONOTONIC_NS + 10**9)
    assert events_of(saved(path)) == [PLAN, WORK, BUILD]


def test_another_boot_goes_by_the_date(save):
    path = parent_and_child(save, boot="ffff", monotonic_ns=7)
    assert events_of(saved(path, path.with_name("cpu.prof_20")))[-1] == BUILD


@pytest.mark.parametrize(
    "flag, expected",
    [
        ("--focus=work|build", [WORK, BUILD]),
        ("--tagignore=tid=11", [PLAN, BUILD]),
        ("--pid=20", [BUILD]),
        ("--no-children", [PLAN, WORK]),
        ("--hide=plan", [("main", *PLAN[1:]), WORK, BUILD]),
    ],
)
def test_filters_take_events_with_their_samples(save, flag, expected):
    assert events_of(saved(flag, parent_and_child(save))) == expected


def test_equal_samples_are_summed_and_keep_all_their_events(save):
    events = [(1, stack, start, 0.5) for start, stack in enumerate(["a", "b", "a", "b", "a"])]
    profile = saved(save(timed_process(1, events)))
    assert {s.leaf: [e.start_us // 10**6 for e in s.events] for s in profile.samples} == {
        "a": [0, 2, 4],
        "b": [1, 3],
    }


def test_heap_levels_stay_with_their_process(save):
    time = parent_and_child(save)
    save(timed_heap(20, [(0, 5), (0.5, 50)], 1, start=1), "app.heap.prof_20")
    heap = save(timed_heap(10, [(0.1, 100), (1.5, 300)], 2, root=1), "app.heap.prof")
    both = save(symprof("--proto", heap, time, binary=True).stdout)
    of_child = [(10**6, 5), (1_500_000, 50)]
    assert sorted(saved(both).timeline.heap_levels) == sorted(
        [(100_000, 100), (1_500_000, 300), *of_child]
    )
    assert saved("--pid=20", both).timeline.heap_levels == of_child
    assert events_of(saved(both)) == [PLAN, WORK, BUILD]


def test_a_profile_without_a_timeline_gains_none(save):
    assert saved(save(process(1, "work"))).timeline is None


def test_a_difference_has_no_timeline(save):
    path = parent_and_child(save)
    assert saved("--base", path, path).timeline is None


def with_timeline(*messages):
    bare = process(1, "work").encode(compress=False)
    return bare + b"".join(wire.field(pprof.TIMELINE_FIELD, message) for message in messages)


def packed(number, *values):
    return wire.field(number, b"".join(map(wire.zigzag, values)))


def test_messages_add_up_and_lists_may_be_split(save):
    split = packed(2, 0, 10) + wire.field(99, 1) + wire.field(2, 2 * 7) + packed(2, 1, 5, 8)
    profile = saved(save(with_timeline(split, b"", packed(2, 0, 3, 9))))
    assert [event[1:] for event in events_of(profile)] == [
        (3, 9, False),
        (10, 7, False),
        (15, 8, True),
    ]


@pytest.mark.parametrize(
    "message, problem",
    [
        (packed(2, 2, 0, 1), "refers to a sample that it lacks"),
        (packed(2, -1, 0, 1), "refers to a sample that it lacks"),
        (packed(2, 0, 0), "ends inside an entry"),
        (packed(3, 0), "ends inside an entry"),
        (packed(2, 0, 2**62, 1), "a time that is out of range"),
        (packed(3, -(2**52), 1), "a time that is out of range"),
        (packed(2, 0, 0, -1), "a weight that is out of range"),
        (packed(2, 0, 0, 2**62), "a weight that is out of range"),
        (packed(2, *[0, 0, 2**60] * 3), "more than the limit of 2^61"),
        (packed(3, 0, 1) + wire.field(10, 1), "refers to a process that it lacks"),
        (wire.field(2, b"\x80"), "cut short inside a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_timeline_is_refused_only_where_it_is_needed(save, message, problem):
    path = save(with_timeline(message))
    result = symprof("--proto", path, check=False)
    assert result.returncode == 1 and str(path) in result.stderr and problem in result.stderr
    assert "work" in symprof(path).stdout


def test_go_pprof_skips_the_timeline(save):
    path = save(symprof("--proto", parent_and_child(save), binary=True).stdout)
    assert go_total("cpu", path) == 600 * MS


def test_parts_of_a_process_line_up(save):
    save(timed_process(1, [(1, "early", 0, 1)], root=1, part=1, end="moved_on"), "a.part1.live")
    last = timed_process(1, [(1, "late", 0.5, 1)], start=1, root=1, part=2)
    assert events_of(saved(save(last, "a"))) == [
        ("early", 0, 1000 * MS, False),
        ("late", 1_500_000, 1000 * MS, False),
    ]


def test_only_the_newest_events_are_kept_beyond_the_limit(save):
    limit, extra = 2**22, 1000
    whole = (limit + extra) * 1000
    profile = process(1, wall_ns=whole).add(["work"], limit + extra, whole, pid=1)
    each_microsecond = wire.zigzag(0) + wire.zigzag(1) + wire.zigzag(1000)
    timeline = packed(2, 0, 0, 1000) + wire.field(2, each_microsecond * (limit + extra - 1))
    path = save(profile.encode(compress=False) + wire.field(pprof.TIMELINE_FIELD, timeline))

    kept = report("--from=0", path)
    assert (kept["total"], kept["timeline_from_ns"]) == (whole, extra * 1000)
    assert "Timeline: whole from 0.001s on; older events were dropped" in kept["header"]
    # Each side of a comparison has the whole limit.
    halves = report("--base-from=0.001", "--base-to=1.001", "--from=2", "--to=4", path)
    assert (halves["selected_base"], halves["selected"]) == (1000 * MS, 1000 * MS)


def test_the_stored_timeline_keeps_its_meaning():
    stored = TESTS / "fixtures/timeline/recorded.pb.gz"
    events = json.loads(symprof("--trace-events", "--show=grow|wait4", stored).stdout)[
        "traceEvents"
    ]
    parent, child = 24834, 24978
    assert [(e["tid"], e["cat"], e["ts"], e["dur"]) for e in events if e["ph"] == "X"] == [
        (parent, "sleep", 2992, 193714),
        (parent, "child", 196706, 212876),
        (child, "sleep", 206882, 201336),
    ]
    levels = [(e["pid"], e["ts"], e["args"]["bytes in use"]) for e in events if e["ph"] == "C"]
    assert [level for level in levels if level[2]] == [
        (parent, 3133, 1_000_000),
        (child, 207209, 3_000_000),
    ]
    assert report("--from=0.1", "--to=0.3", stored)["total"] == 293_117_673
