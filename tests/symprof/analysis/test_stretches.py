"""--from and --to, and the comparison of two stretches."""

import json
import re

import pytest

from harness import symprof
from harness.made_up_files import process
from harness.made_up_timelines import timed_heap, timed_process
from harness.report_reading import MS, notes, refusal, report, saved

# The made-up runs begin at 2023-11-14 22:13:20 UTC.
UTC = dict(env={"TZ": "UTC"})
PHASES = [(10, "main;load", 0, 1), (10, "main;solve", 1, 2), (10, "main;store", 3, 1)]


def milliseconds(*arguments, **options):
    nodes = report(*arguments, **options)["nodes"]
    return {node["name"]: node["flat"] / MS for node in nodes if node["flat"]}


def header_line(start, *arguments):
    return next((line for line in report(*arguments)["header"] if line.startswith(start)), None)


@pytest.fixture
def phases(save):
    return save(timed_process(10, PHASES, root=1), "phases.prof")


@pytest.fixture
def family(save):
    """The child lives from 1 s to 2 s, and loses 100 ms."""
    child = timed_process(20, [(20, "main;compile", 0, 0.9)], seconds=1, start=1, cpu_ns=10**9)
    save(child.add(["[lost: not sampled]"], 0, 100 * MS, pid=20), "make.prof_20")
    return save(timed_process(10, PHASES, root=1), "make.prof")


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("--from=1 --to=3", dict(solve=2000)),
        ("--from=0.75 --to=1.5", dict(load=250, solve=500)),
        ("--to=250ms", dict(load=250)),
        ("--from=2.5s", dict(solve=500, store=1000)),
        ("--from=0.05m --to=1h", dict(store=1000)),
        ("--from=-1.5 --to=-0.5s", dict(solve=500, store=500)),
        ("--from=-1d", dict(load=1000, solve=2000, store=1000)),
        ("--from=22:13:21 --to=22:13:21.5", dict(solve=500)),
        ("--from=22:13 --to=22:13:21", dict(load=1000)),
        ("--from=22:13:23 --to=1:00", dict(store=1000)),
        ("--from=2023-11-14 --to=2023-11-14T22:13:21", dict(load=1000)),
        ("--from=2023-11-14T23:13:23+01:00", dict(store=1000)),
        ("--from=1 --to=2023-11-14T22:13:22Z", dict(solve=1000)),
    ],
)
def test_events_are_cut_at_the_edges(phases, flags, expected):
    assert milliseconds(*flags.split(), phases, **UTC) == expected


def test_clock_times_are_local(phases):
    for moment in "17:13:23", "2023-11-14 17:13:23":
        assert milliseconds(f"--from={moment}", phases, env={"TZ": "EST5"}) == dict(store=1000)


def test_a_time_of_day_is_the_latest_one(save):
    day = 86400
    days = save(timed_process(1, [(1, f"day{n}", n * day, day) for n in range(3)]))
    assert milliseconds("--from=23:00", "--to=01:00", days, **UTC) == dict(day2=7_200_000)


def test_the_header_and_the_counts_are_the_stretchs(phases):
    result = report("--from=0.5", "--to=2", phases, **UTC)
    assert (result["total"], result["samples"], result["duration_ns"]) == (
        1500 * MS,
        1500,
        1500 * MS,
    )
    assert result["stretch"] == dict(
        from_ns=500 * MS, to_ns=2000 * MS, run_ns=4000 * MS, untimed_ns=0
    )
    assert "process_cpu_ns" not in result and result["notes"] == []
    assert result["header"][1:4] == [
        "Time: 2023-11-14 22:13:20 UTC",
        "Duration: 1.50s, Total samples = 1.50s (100%)",
        "Stretch: 0.5s to 2s, of 4s in all",
    ]


def test_samples_of_unequal_weight_are_counted_by_their_events(save):
    profile = timed_process(1, [(1, "work", n / 1000, 0.001) for n in range(99)], seconds=1)
    profile.add_event(["work"], 0.5, 0.4, **profile.samples[0].labels).samples[-1].values[0] = 1
    result = report("--from=0.4", save(profile))
    assert (result["total"], result["samples"]) == (400 * MS, 1)
    assert "Only 1 sample" in result["notes"][0] and "longer stretch" in result["notes"][0]


@pytest.mark.parametrize(
    "view", "text tree peek=. callers=solve|store traces tags dot flame collapsed callgrind".split()
)
def test_every_view_is_narrowed(phases, view):
    text = symprof(f"--{view}", "--from=1", "--to=3", phases).stdout
    assert "solve" in text or view == "tags" and "Total 2s of 2s" in text
    assert not re.search(r"(?<![|e])store", text)


def test_all_of_the_run_is_the_same_as_no_stretch(family):
    whole, cut = report(family), report("--from=0", family)
    for field in "total", "samples", "duration_ns", "process_cpu_ns", "nodes", "notes":
        assert cut[field] == whole[field]


def test_a_process_within_the_stretch_keeps_its_time_without_events(family):
    lost = "[lost: not sampled]"
    assert milliseconds("--from=1", "--to=2", family) == {"solve": 1000, "compile": 900, lost: 100}


def test_time_without_events_is_accounted_for(family):
    result = report("--from=1.5", "--to=2", family)
    assert (result["total"], result["stretch"]["untimed_ns"]) == (900 * MS, 100 * MS)
    assert any(
        line.endswith("without 100ms of samples that have no time") for line in result["header"]
    )
    assert any("100ms of samples have no time" in note for note in result["notes"])


def test_processes_outside_the_stretch_are_left_out(family):
    result = report("--from=3", family)
    assert result["stretch"]["untimed_ns"] == 0 and "processes" not in "".join(result["header"])


def test_each_program_of_a_process_has_its_own_stretch(save):
    save(timed_process(1, [(1, "serve", 0, 3)], start=2, program="server", birth=1), "exec.prof_1")
    path = save(timed_process(1, [(1, "set_up", 0, 2)], root=1, end="exec"), "exec.prof")
    for flags, seconds, count in ("--to=1", 1, 1), ("--from=4", 1, 1), ("--from=1 --to=3", 2, 2):
        result = report(*flags.split(), path)
        assert result["total"] == result["duration_ns"] == seconds * 1000 * MS
        assert ("in 2 processes" in "".join(result["header"])) == (count == 2)


def test_a_running_program_reaches_as_far_as_its_events(save):
    path = save(timed_process(1, [(1, "work", 0, 2)], seconds=1.5, end="open"))
    assert report("--from=-0.25", path)["duration_ns"] == 250 * MS


def test_times_count_from_the_run_and_not_from_the_chosen_process(family):
    assert milliseconds("--pid=20", "--from=1.5", family) == dict(compile=400)


def test_a_process_without_a_timeline_is_accounted_for(save, phases):
    save(process(20, "other", count=500, start=10**9), "phases.prof_20")
    assert report("--from=2", phases)["stretch"]["untimed_ns"] == 2000 * MS


def test_an_idle_stretch_says_so(save):
    path = save(timed_process(1, [(1, "work", 0, 1)], seconds=3))
    assert [note[:27] for note in notes("--from=2", path)] == ["This stretch has no samples"]


def test_a_saved_stretch_keeps_its_times(save, phases):
    cut = save(symprof("--proto", "--from=0.5", "--to=3.5", phases, binary=True).stdout)
    assert header_line("Stretch", cut) == "Stretch: 0.5s to 3.5s, of 4s in all"
    assert milliseconds("--from=2", cut) == dict(solve=1000, store=500)
    assert header_line("Stretch", "--to=2", cut) == "Stretch: 0.5s to 2s, of 4s in all"
    assert "which covers 0.5s to 3.5s" in refusal("--to=0.25", cut)


def test_each_repeated_run_counts_from_its_own_start(save, phases):
    later = save(timed_process(30, PHASES[:2], start=100, run="ef56", root=1))
    runs = save(symprof("--proto", "--runs", phases, later, binary=True).stdout)
    assert milliseconds("--from=0.5", "--to=1.5", runs) == dict(load=1000, solve=1000)
    assert header_line("Stretch", "--to=1", runs) == "Stretch: 0s to 1s in each run, of 4s in all"
    assert "lies outside run 2, which covers 0s to 3s" in refusal("--from=3.5", runs)
    assert milliseconds("--from=22:15:01", runs, **UTC) == dict(solve=2000)


def test_unrelated_runs_share_one_axis(save, phases):
    later = save(timed_process(30, PHASES, start=100, run="ef56", root=1))
    assert milliseconds("--from=3", "--to=101", phases, later) == dict(store=1000, load=1000)
    assert "add --runs" in notes("--from=3", phases, later)[0]
    assert "no process was being profiled then" in refusal("--from=50", "--to=60", phases, later)


def test_two_stretches_of_one_profile(phases):
    flags = "--base-to=1", "--from=2.5", "--to=3.5"
    result = json.loads(
        symprof("--json", *flags, "-", input=phases.read_bytes(), binary=True).stdout
    )
    changes = {node["name"]: node["flat"] / MS for node in result["nodes"]}
    assert changes == dict(main=0, load=-1000, solve=500, store=500)
    assert result["headline"].startswith("The same total as 0s to 1s of this profile, but ")
    assert (result["noise"], result["stretch_base"]["to_ns"]) == ("sampling", 1000 * MS)
    assert not any("stretches" in note for note in result["notes"])


def test_stretches_that_are_unlike_are_not_called_slower(phases):
    result = report("--base-to=1", "--to=2", phases)
    assert result["headline"].startswith("100% higher in cpu than 0s to 1s of this profile")
    assert [note.split(":")[0].split(",")[0] for note in result["notes"][:2]] == [
        "The stretches differ in length",
        "The stretches overlap",
    ]


def test_a_base_is_cut_alike_unless_it_has_its_own_stretch(save, phases):
    old = save(timed_process(30, [(30, "main;load", 0, 4)], start=-500, run="ef56"), "old.prof")
    flags = f"--diff_base={old}", "--from=1", "--to=2", phases
    assert milliseconds(*flags) == dict(load=-1000, solve=1000)
    assert milliseconds("--base-from=1.5", *flags) == dict(load=-2500, solve=1000)
    assert header_line("Base", *flags) == "Base: 1s to 2s of old.prof (app)"


def test_a_base_without_a_timeline_can_be_taken_whole(save, phases):
    flags = f"--diff_base={save(process(30, 'load', 250), 'old.prof')}", "--to=1.5", phases
    message = refusal(*flags)
    assert "the base has no timeline" in message and "--base-from=0 takes all" in message
    assert milliseconds("--base-from=0", *flags) == dict(solve=500)
    assert header_line("Base", "--base-from=0", *flags) == "Base: all of old.prof (app)"


def test_dropped_events(save):
    profile = timed_process(10, PHASES)
    profile.samples[0].events.clear()
    profile.timeline.dropped_until_us = 999_500
    path = save(profile)
    assert report(path)["total"] == 4000 * MS
    assert header_line("Timeline", path) == "Timeline: whole from 1s on; older events were dropped"
    for flag in "--from=0.5", "--to=2":
        assert "whole only from 1s on. Give --from=1s or later" in refusal(flag, path)
    late = report("--from=1s", path)
    assert (late["total"], late["stretch"]["untimed_ns"]) == (3000 * MS, 0)
    assert header_line("Timeline", "--from=1s", path) is None
    assert "--timeline-events" in symprof("--trace-events", path).stderr


def test_a_stretch_is_of_time_and_keeps_the_heaps_levels(save, phases):
    heap = save(timed_heap(10, [(0, 1), (0.5, 2), (1.5, 3), (3, 4)], 4, root=1))
    assert report(phases, heap)["type"] == "inuse_space"
    assert milliseconds("--from=1", "--to=2", phases, heap) == dict(solve=1000)
    levels = saved("--from=1", "--to=2", phases, heap).timeline.heap_levels
    assert sorted(levels) == [(0, 2), (500_000, 3)]
    for arguments in [heap], ["--peak", phases, heap], ["--leaks", phases, heap]:
        assert "the heap's samples have no times" in refusal("--from=1", *arguments)


@pytest.mark.parametrize(
    "flags, problem",
    [
        ("--from=4", "--from=4 lies outside the profile, which covers 0s to 4s"),
        ("--to=0", "lies outside"),
        ("--to=-5", "lies outside"),
        ("--from=23:00", "from 2023-11-14T22:13:20 to 2023-11-14T22:13:24"),
        ("--from=2 --to=2", "must end after it begins"),
        ("--from=22:13:22 --to=22:13:21", "must end after it begins"),
        ("--base-from=9", "--base-from=9 lies outside the base"),
    ],
)
def test_a_stretch_that_cannot_be_shown(phases, flags, problem):
    assert problem in refusal(*flags.split(), phases, **UTC)


@pytest.mark.parametrize(
    "text",
    "x 1x nan inf 0x10 1e30 --1 24:00 1:5 3:00pm 2023-02-30 2023-11-14T 2023-11-14+1".split(),
)
def test_a_time_that_is_none(phases, text):
    assert "needs seconds since the run began" in refusal(f"--from={text}", phases, status=2)


def test_a_profile_without_a_timeline(save, sample):
    for path in sample, save(process(1, "work")), save(b"main;work 3\n"):
        for flag in "--from=0", "--trace-events", "--firefox":
            message = refusal(flag, path)
            assert "has no timeline" in message and "CPUPROFILE_TIMELINE=1" in message
