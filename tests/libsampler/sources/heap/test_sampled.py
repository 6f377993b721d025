"""Sampled figures lie within their error of the true ones, and have no bias."""

import math
import statistics
from pathlib import Path

import pytest

from harness import pprof
from harness.heap_figures import ALLOCATORS, PROFILE, figures, heap_profile, standard_error
from harness.profiled import program, under

# Of each function, for each step of the program: blocks, their size, and whether they are kept.
TRUTH = {"produce": (1, 200, False), "stretch": (0.1, 3000, False), "leak": (1, 24, True)}
# One in two million checks fails by chance.
DEVIATIONS = 5


def trading(steps, name="trading"):
    return [program(Path(__file__).parent / "programs/allocations.c"), name, steps]


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_many_runs_have_no_bias_and_the_stated_spread(allocator):
    steps, interval, runs = 40000, 2000, 20
    errors = []
    for run in range(runs):
        name, status = ("killed_after_trading", -9) if run % 2 else ("trading", 0)
        profile = heap_profile(trading(steps, name), allocator, status, sample_bytes=interval)
        errors.append([])
        for function, (part, size, is_kept) in TRUTH.items():
            blocks, space, in_use_blocks, in_use_space, _ = figures(profile, function)
            error = standard_error(part * steps, size, interval)
            errors[-1].append((space / size - part * steps) / error)
            assert (in_use_blocks, in_use_space) == ((blocks, space) if is_kept else (0, 0))
            assert blocks == pytest.approx(space / size, rel=0.002, abs=8)
    for of_one_function in zip(*errors):
        assert abs(statistics.mean(of_one_function)) < DEVIATIONS / math.sqrt(runs)
    every = sum(errors, [])
    assert abs(math.log(statistics.pstdev(every, 0))) < DEVIATIONS / math.sqrt(2 * len(every))


def test_the_interval_widens_without_bias():
    steps = 8000000
    profile = heap_profile(trading(steps))
    assert pprof.read(PROFILE).facts["heap_interval"] == str(512 << 10)
    for function, (part, size, _) in TRUTH.items():
        samples = list(filter(under(function), profile.samples))
        assert len({sample.labels.get("heap_interval") for sample in samples}) > 2
        error = standard_error(part * steps, size, 512 << 10)
        assert figures(profile, function)[1] / size == pytest.approx(
            part * steps, abs=DEVIATIONS * error
        )


def test_blocks_far_above_the_interval_are_exact():
    profile = heap_profile(trading(0, "peak"), sample_bytes=4096)
    assert figures(profile, "at_peak") == (4, 4000000, 1, 1000000, 4000000)
    assert pprof.read(PROFILE).period == 4096


def test_a_long_churn_does_not_raise_the_peak_by_luck():
    """The highest estimate would be about 5 MB. A run may still be that lucky, but not most."""
    peaks = [
        figures(heap_profile(trading(3000000, "peak_then_churn"), dumps=0))[4] for _ in range(17)
    ]
    assert statistics.median(peaks) == 2000000
