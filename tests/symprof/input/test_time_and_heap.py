"""A profile that holds both the time and the heap of one run."""

import pytest

from harness import symprof
from harness.made_up_files import heap_process, process
from harness.report_reading import PERIOD, go_total, refusal, saved

HEAP = dict(alloc_objects=4, alloc_space=400, inuse_objects=1, inuse_space=100, peak_space=300)
TIME = dict(samples=200, cpu=200 * PERIOD)


@pytest.fixture
def run(save):
    """Writes the two profiles of a process."""

    def write(pid=7):
        facts = dict(root=1, birth=pid)
        heap = heap_process(pid, run=f"b{pid}", wall_ns=TIME["cpu"], **facts)
        heap.add(["grow"], *HEAP.values(), pid=pid, bytes=100)
        return save(process(pid, "work", run=f"a{pid}", **facts)), save(heap)

    return write


@pytest.fixture
def combine(save):
    return lambda *paths: save(symprof("--proto", *paths, binary=True).stdout)


@pytest.mark.parametrize("order", [1, -1])
def test_two_profiles_of_a_run_become_one(run, combine, order):
    path = combine(*run()[::order])
    profile = saved(path)
    assert list(profile.totals().items()) == [*TIME.items(), *HEAP.items()]
    assert (profile.default_type, profile.period) == ("inuse_space", PERIOD)
    assert profile.duration_nanos == 200 * PERIOD
    assert {sample.leaf: sample.values for sample in profile.samples} == {
        "work": [*TIME.values(), 0, 0, 0, 0, 0],
        "grow": [0, 0, *HEAP.values()],
    }


def test_go_pprof_has_the_same_totals(run, combine):
    path = combine(*run())
    assert {name: go_total(name, path) for name in {**TIME, **HEAP}} == {**TIME, **HEAP}


@pytest.mark.parametrize("view", ["--text", "--tags", "--tree", "--collapsed", "--json", "--dot"])
def test_each_kind_is_reported_as_if_alone(run, combine, view):
    time, heap = run()
    both = combine(time, heap)
    for flag, alone in ("--cpu", time), ("--sample_index=samples", time), ("--peak", heap):
        assert symprof(view, flag, both).stdout == symprof(view, flag, alone).stdout


def test_a_type_that_some_run_lacks_is_left_out(run, combine):
    both, (time, heap) = combine(*run()), run(8)
    assert saved(both, time).totals() == {name: 2 * value for name, value in TIME.items()}
    assert saved(heap, both).totals() == {name: 2 * value for name, value in HEAP.items()}
    assert saved(both, heap).period_type == ("space", "bytes")
    assert list(saved("--diff_base", time, both).totals()) == list(TIME)
    assert list(saved("--diff_base", both, heap).totals()) == list(HEAP)
    assert sum(c.startswith("#symprof.process=") for c in saved(both, time).comments) == 2


def test_other_profilers_files_choose_a_kind(run, combine, save):
    both = combine(*run())
    assert saved(both, save({"main": 1})).totals() == {"samples": 201, "cpu": 201 * PERIOD}
    text = save("heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x11\n")
    assert saved(both, text).totals()["inuse_space"] == 108
    assert "it measures alloc_objects" in refusal(run()[0], text)


def test_time_and_heap_of_different_runs_are_refused(run):
    (time, heap), (_, other) = run(), run(8)
    assert f"{time} measures time and {other} the heap" in refusal(time, other)
    assert f"{time} measures time and {heap} the heap" in refusal("--diff_base", time, heap)


def test_the_two_profiles_count_as_one_run(run):
    profile = saved("--runs", *run(), *run(8))
    runs = {(sample.leaf, sample.labels["pid"]): sample.labels["run"] for sample in profile.samples}
    assert runs == {("work", 7): 1, ("grow", 7): 1, ("work", 8): 2, ("grow", 8): 2}
