"""dlclose waits only for the walks that had begun before it."""

import os
from pathlib import Path

import pytest

from harness import require_program
from harness.profiled import program, share, under, unharmed

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.parametrize("settings", [{}, {"realtime": 1}], ids=["cpu", "wall"])
@pytest.mark.parametrize("threads", [8, 200])
def test_dlclose_returns_although_some_walk_is_always_under_way(threads, settings):
    flags = ["-fno-asynchronous-unwind-tables", "-fno-omit-frame-pointer", "-g0"]
    command = [program(PROGRAMS / "unload_among_walks.c", *flags), threads, 60]
    one_core = [require_program("taskset"), "-c", min(os.sched_getaffinity(0))]
    profile = unharmed(command, one_core, frequency=10000, **settings).profile
    assert share(profile, under("descend", "spin_deep_down")) > 0.5
