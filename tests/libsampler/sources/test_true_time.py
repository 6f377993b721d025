"""Seconds stay true on processors with FRED, and for crowds of brief threads."""

import platform
from pathlib import Path

import pytest

from harness.profiled import MODES, labelled, profiled, program, seconds, share, under, unharmed
from harness.tolerance import assert_parts

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="FRED is part of x86-64")
@pytest.mark.parametrize("mode", MODES)
def test_kernel_time_is_known_without_the_marks_of_syscall(mode):
    profile = unharmed([program(PROGRAMS / "fred.c")], **MODES[mode]).profile
    assert_parts(profile, [("compute", 0.5, 10), ("read_zeros", 0.5, 10)], mode == "wall")
    assert share(profile, labelled(mode="kernel"), under("compute")) < 0.2
    assert share(profile, labelled(mode="kernel"), under("read_zeros")) > 0.8


@pytest.mark.parametrize(
    "threads, ms, waves", [(2000, 300, 1), (2000, 100, 1), (200, 50, 10), (30, 15, 60)]
)
def test_the_elapsed_time_of_many_brief_threads_is_their_true_sum(threads, ms, waves):
    result = profiled([program(PROGRAMS / "brief_sleepers.c"), threads, ms, waves], realtime=1)
    slept, lived = map(float, result.stdout.split())
    profile = result.profile
    # The start and end of each thread are known, so only their stacks are a matter of chance.
    allowed = 0.03 * slept
    of_sleepers = seconds(profile) - profile.duration_nanos / 1e9  # less the main thread
    assert slept - allowed <= of_sleepers <= lived + allowed
