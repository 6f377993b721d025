"""--stalls, on profiles whose stalls are known."""

import pytest

from harness import symprof
from harness.made_up_waits import by_function, found, locks, names, runs, waits, wall
from harness.report_reading import refusal

MS = 10**6


def service(starts):
    """Workers 1 to 3 stop for 200 ms at each start. Thread 9 holds the lock."""
    events, before = [], 0
    for start in starts:
        events += [waits(9, "janitor:1;nanosleep", before, start - before, "sleep")]
        events += [waits(9, "janitor:2;save:3;nanosleep", start, 0.2, "sleep", held_lock="cache")]
        for tid in 1, 2, 3:
            late = tid / 100 - 0.01
            events += [runs(tid, "work:1", before, start + late - before)]
            events += [locks(tid, "work:2;look:3", start + late, 0.2 - late, "cache", 9)]
        before = start + 0.2
    return events + [waits(8, "main:1;pause", 0, before, "sleep")]


def in_turn(*steps, tid=1):
    """Events from steps of a stack, a length and perhaps a kind."""
    events, now = [], 0
    for stack, length, *kind in steps:
        events.append((waits if kind else runs)(tid, stack, now, length, *kind))
        now += length
    return events


def test_threads_stalled_together_and_regularly(save):
    path = save(wall(*service([0.8, 1.8, 2.8, 3.8])))
    (series,) = found(path)["stalls"]
    times = [(t["start_ns"] // MS, t["length_ns"] // MS, t["threads"]) for t in series["times"]]
    assert times == [(start, 200, 3) for start in (800, 1800, 2800, 3800)]
    assert (series["lock"], series["interval_ns"]) == ("cache", 1000 * MS)
    assert names(series["stack"])[-2:] == ["look", "work"]
    assert names(series["holder_stack"]) == ["nanosleep", "save", "janitor"]
    assert by_function(series["holders"]) == {"save": 4 * (0.2 + 0.19 + 0.18)}
    summary = (
        "4 stalls of about 200ms, one every 1s: waiting for cache, held by thread-9 (9) in save"
    )
    assert summary in symprof("--locks", path).stdout
    text = symprof("--stalls", path).stdout
    assert summary in text and "1.800s      200ms  app (1) and 2 more, for thread 9" in text
    assert "4 waits of about 800ms, one every 1s: asleep in janitor" in text


def test_irregular_stalls_claim_no_interval(save):
    (series,) = found(save(wall(*service([0.3, 1, 3, 3.4, 7]))))["stalls"]
    assert len(series["times"]) == 5 and "interval_ns" not in series


def test_filter_keeps_the_holder(save):
    (series,) = found("--tagfocus=tid=2", save(wall(*service([1]))))["stalls"]
    assert [(time["tid"], time["threads"]) for time in series["times"]] == [(2, 1)]
    assert by_function(series["holders"]) == {"save": 0.19}


def test_stretch_keeps_its_times_and_holder(save):
    path = save(wall(*service([1, 2, 3])))
    (series,) = found("--from=1.5", "--to=2.1", path)["stalls"]
    assert [(t["start_ns"] // MS, t["length_ns"] // MS) for t in series["times"]] == [(2000, 100)]
    assert by_function(series["holders"]) == {"save": 0.1 + 0.09 + 0.08}


def test_holder_is_what_it_did_at_that_time(save):
    events = [locks(1, "work:1", 0, 1, "mu", 2), runs(2, "flush:1", 0, 1, held_lock="mu")]
    events += [locks(1, "work:1", 2, 2, "mu", 2), runs(2, "compact:1", 2, 2, held_lock="mu")]
    events += [locks(1, "work:1", 5, 3, "mu", 2), runs(2, "unrelated:1", 5, 3)]
    assert [by_function(series["holders"]) for series in found(save(wall(*events)))["stalls"]] == [
        {"got no sample while holding it": 3},
        {"compact": 2},
        {"flush": 1},
    ]


def test_holder_whose_busiest_function_varies_is_one_cause(save):
    events = []
    for start, sorting in enumerate([0.12, 0.08, 0.12, 0.08]):
        events += [locks(1, "work:1", start, 0.2, "mu", 2)]
        events += [runs(2, "compact:1;sort:2", start, sorting, held_lock="mu")]
        events += [runs(2, "compact:3;merge:4", start + sorting, 0.2 - sorting, held_lock="mu")]
    (series,) = found(save(wall(*events)))["stalls"]
    assert series["recurring"] == 4
    assert by_function(series["holders"]) == {"sort": 0.4, "merge": 0.4}


def test_steady_contention_is_no_stall(save):
    events = [locks(1, "work:1", i / 100, 0.01, "mu", 2) for i in range(100)]
    text = symprof("--stalls", save(wall(*events))).stdout
    assert "No working thread stalled for 20ms or more" in text and "mu: 1s" in text


REST = ("loop:1;epoll_wait", 0.5, "polling")
WORK = ("loop:2;handle:1", 0.1)
CALLS = [("loop:2", 0.001), ("loop:3;recv", 0.005, "network")] * 30
HABITS = {
    "idle": ([REST, WORK] * 4, []),
    "paced": ([WORK, ("loop:3;nanosleep", 0.1, "sleep")] * 4, []),
    "busy with gaps": ([("loop:2", 2), ("loop:1;pthread_cond_wait", 0.1, "condition")] * 3, []),
    "joins at the end": ([("main:1", 5), ("main:2;pthread_join", 1, "child")], []),
    "disk": ([REST, WORK, ("loop:2;handle:2;fsync", 3, "disk"), REST], ["disk"]),
    "no core": ([WORK, ("loop:2;handle:1", 0.3, "cpu"), WORK], ["cpu"]),
    "busy but for a sleep": ([("loop:2", 1), ("loop:3;nanosleep", 0.2, "sleep"), WORK], ["sleep"]),
    "blocks its loop": ([REST, WORK, ("loop:2;handle:2;recv", 9, "network"), REST], ["network"]),
    "awaits a future": ([REST, WORK, ("loop:2;handle:2;get", 2, "condition")] * 3, ["condition"]),
    "late reply": ([*CALLS, ("loop:3;recv", 0.9, "network"), *CALLS], ["network"]),
}


@pytest.mark.parametrize("habit", HABITS)
def test_ordinary_waits_are_no_stalls(save, habit):
    steps, kinds = HABITS[habit]
    assert [series["wait"] for series in found(save(wall(*in_turn(*steps))))["stalls"]] == kinds


def test_timeline_is_needed(save):
    path = save(wall(*service([1]), has_timeline=False))
    assert "CPUPROFILE_TIMELINE=1" in refusal("--stalls", path)
    assert "stalls" not in found(path)
