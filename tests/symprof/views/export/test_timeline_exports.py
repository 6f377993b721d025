"""--trace-events and --firefox."""

import itertools
import json

import pytest

from harness import symprof
from harness.made_up_timelines import timed_heap, timed_process
from harness.report_reading import MS, refusal
from harness.viewers import firefox_profiler, speedscope_tables

EVENTS = [
    (10, "main;parse;lex", 0, 0.1),
    (10, "main;parse", 0.1, 0.05, dict(mode="kernel")),
    (10, "main;take", 0.15, 0.2, dict(wait="lock")),
    (10, "main;take", 0.35, 0.01, dict(wait="cpu")),
    (10, "main;parse;lex", 0.6, 0.3),  # after a gap
    (11, "serve;recv", 0.25, 0.5, dict(wait="network")),
]


@pytest.fixture
def service(save):
    time = save(timed_process(10, EVENTS, seconds=1, wall=True, root=1), "wall.prof")
    save(
        timed_process(20, [(20, "main;zip", 0, 0.04)], start=0.5, wall=True, program="gzip"),
        "wall.prof_20",
    )
    heap = save(timed_heap(10, [(0, 1000), (0.2, 9000), (0.7, 4000)], 1, root=1))
    return save(symprof("--proto", time, heap, binary=True).stdout)


def trace(*arguments, phase="X"):
    events = json.loads(symprof("--trace-events", *arguments).stdout)["traceEvents"]
    return [event for event in events if event["ph"] == phase]


def slices(*arguments):
    return [
        (e["tid"], e["name"], e["cat"], e["ts"] / 1000, e["dur"] / 1000) for e in trace(*arguments)
    ]


def test_slices_have_true_weights_gaps_and_categories(service):
    assert slices(service) == [
        (10, "main", "mixed", 0, 360),
        (10, "parse", "mixed", 0, 150),
        (10, "lex", "user", 0, 100),
        (10, "take", "lock", 150, 200),
        (10, "take", "cpu", 350, 10),
        (10, "main", "user", 600, 300),
        (10, "parse", "user", 600, 300),
        (10, "lex", "user", 600, 300),
        (11, "serve", "network", 250, 500),
        (11, "recv", "network", 250, 500),
        (20, "main", "user", 500, 40),
        (20, "zip", "user", 500, 40),
    ]
    names = {(e["name"], e["tid"]): e["args"]["name"] for e in trace(service, phase="M")}
    assert names["process_name", 20] == "gzip" and names["thread_name", 11] == "thread-11"
    counts = [(e["pid"], e["ts"], e["args"]["bytes in use"]) for e in trace(service, phase="C")]
    assert counts == [(10, 0, 1000), (10, 200_000, 9000), (10, 700_000, 4000)]


def test_filters_and_a_stretch_apply(service):
    assert slices("--tagfocus=wait=lock|network", "--hide=main|serve", "--from=0.3", service) == [
        (10, "take", "lock", 300, 50),
        (11, "recv", "network", 300, 450),
    ]
    assert slices("--pid=20", service) == [(20, name, "user", 500, 40) for name in ("main", "zip")]


def test_jitter_neither_breaks_a_slice_nor_changes_its_weight(save):
    ticks = [(1, "main;work", (n + 0.2 * (n % 3 - 1)) / 1000, 0.001) for n in range(100)]
    assert slices(save(timed_process(1, ticks))) == [
        (1, name, "user", 0, 100) for name in ("main", "work")
    ]


def test_repeated_runs_lie_side_by_side(save):
    runs = [save(timed_process(1, [(1, "work", 0, 1)], start=n * 9, run=f"a{n}")) for n in (1, 2)]
    first, second = trace("--runs", *runs)
    assert first["ts"] == second["ts"] == 0
    assert first["pid"] == first["tid"] == 1 and second["pid"] == second["tid"] != 1
    names = [e["args"]["name"] for e in trace("--runs", *runs, phase="M")]
    assert names[:2] == ["app (run 1)", "app (run 2) [1]"]


@pytest.mark.parametrize("view", ["--trace-events", "--firefox"])
def test_what_cannot_be_exported(service, view):
    assert "cannot show a comparison" in refusal(view, "--base-to=0.5", service)
    assert "the heap's samples have no times" in refusal(view, "--peak", service)


def test_time_without_events_gets_a_note(save):
    profile = timed_process(1, [(1, "work", 0, 0.9)]).add(["[lost: store full]"], 1, 100 * MS)
    assert (
        "10.00% of the samples (100ms) have no time" in symprof("--firefox", save(profile)).stderr
    )


def test_a_heap_profile_alone_has_its_levels(save):
    heap = save(timed_heap(10, [(0, 1000), (0.2, 9000)], 1))
    assert len(trace(heap, phase="C")) == 2
    (counter,) = json.loads(symprof("--firefox", heap).stdout)["counters"]
    assert list(itertools.accumulate(counter["samples"]["count"]))[1:] == [1000, 9000]


def test_speedscope_gets_our_totals(service, tmp_path):
    symprof("--trace-events", "-o", tmp_path / "trace.json", service)
    tables = speedscope_tables(tmp_path / "trace.json")
    assert list(tables) == [
        "app (pid 10), app (tid 10)",
        "app (pid 10), thread-11 (tid 11)",
        "gzip (pid 20), app (tid 20)",
    ]
    main, worker, child = tables.values()
    assert main == dict(
        main=("660.00ms", "0.00ns"),
        parse=("450.00ms", "50.00ms"),
        lex=("400.00ms", "400.00ms"),
        take=("210.00ms", "210.00ms"),
    )
    assert (worker["recv"][1], child["zip"][1]) == ("500.00ms", "40.00ms")


def test_mozillas_importer_gets_our_totals(service, tmp_path):
    symprof("--firefox", "-o", tmp_path / "firefox.json", service)
    with firefox_profiler(tmp_path / "firefox.json") as query:

        def functions(thread):
            rows = query("thread", "functions", "--thread", thread)["functions"]
            return {f["name"]: (round(f["totalSamples"]), round(f["selfSamples"])) for f in rows}

        app, child = query("profile", "info")["processes"]
        assert [(thread["tid"], thread["name"]) for thread in app["threads"]] == [
            (10, "app"),
            (11, "thread-11"),
        ]
        assert (child["pid"], child["name"]) == ("20", "gzip")
        assert [stat["value"] for stat in app["counters"][0]["stats"]] == [9000]
        assert functions("t-0") == dict(
            main=(660, 0), parse=(450, 50), lex=(400, 400), take=(210, 210)
        )
        assert functions("t-2") == dict(main=(40, 0), zip=(40, 40))
        kinds = query("thread", "samples", "--thread", "t-0")["categoryBreakdown"]["categories"]
        assert {kind["name"]: kind["samples"] for kind in kinds} == dict(
            user=400, lock=200, kernel=50, cpu=10
        )
        # A selection takes its share of a long wait, and nothing from a gap.
        query("zoom", "push", "0.3,0.55")
        assert functions("t-0") == dict(main=(60, 0), take=(60, 60))
