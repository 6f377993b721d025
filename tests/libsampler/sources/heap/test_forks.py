"""A child's inherited blocks are neither lost nor counted twice."""

from pathlib import Path

import pytest

from harness import pprof
from harness.heap_figures import PROFILE, figures, heap_profile
from harness.profiled import program, read, under


def case(name):
    return [program(Path(__file__).parent / "programs/allocations.c"), name]


def descendants():
    """Each read alone, the oldest first."""
    paths = list(Path().glob(f"{PROFILE}_*"))
    paths.sort(key=lambda path: pprof.read(path).time_nanos)
    return [read(path) for path in paths]


@pytest.mark.parametrize(
    "name, held",
    [("busy_child", [301000]), ("idle_child", [321000]), ("grandchild", [321000, 301000])],
)
def test_inherited_blocks(name, held):
    whole = heap_profile(case(name))
    assert figures(whole, "in_parent") == (3, 321000, 3, 321000, 321000)
    assert figures(whole, "in_child")[1] == (0 if name == "idle_child" else 70)
    assert [figures(child, "in_parent")[3] for child in descendants()] == held
    for child in descendants():
        assert figures(child, "in_parent")[:2] == (0, 0)
        inherited = filter(under("in_parent"), child.samples)
        assert {sample.labels["heap_inherited"] for sample in inherited} == {"fork"}


def test_a_child_that_no_handler_sees_leaves_its_parent_s_counters_alone():
    profile = heap_profile(case("unseen_child"))
    assert figures(profile, "in_parent") == (1, 20000, 1, 20000, 20000)
    assert figures(profile, "in_child") == (0, 0, 0, 0, 0)


def test_forks_while_other_threads_allocate():
    profile = heap_profile(case("forks_beside_threads"), sample_bytes=1, dumps=0)
    assert figures(profile, "in_child")[:4] == (30, 30 * 70, 30, 30 * 70)
    assert figures(profile, "in_parent")[:4] == (1, 20000, 1, 20000)


def test_a_handler_may_exit_from_the_middle_of_an_allocation():
    for _ in range(10):
        profile = heap_profile(case("exit_from_handler"), sample_bytes=1)
        assert figures(profile, "in_parent") == (1, 1000, 1, 1000, 1000)
        assert pprof.read(PROFILE).facts["end"] == "normal"
