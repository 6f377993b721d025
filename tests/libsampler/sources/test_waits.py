"""No clock ends a wait early, even where the kernel raises its signal inside a system call."""

from pathlib import Path

import pytest

from harness import SHARED_PROGRAMS, run
from harness.profiled import MODES, program, seconds, under, unharmed
from harness.skips import skip_as_forbidden
from harness.tolerance import assert_total

PROGRAMS = Path(__file__).parent / "programs"


def assert_all_time_is_there(result, mode):
    if mode == "wall":
        assert seconds(result.profile) >= 0.9 * result.elapsed_seconds - 0.1
    else:
        assert_total(result.profile, result.cpu_seconds)


@pytest.mark.parametrize("mode", MODES)
def test_ordinary_waits(mode):
    result = unharmed([program(SHARED_PROGRAMS / "short_waits.c"), 200], **MODES[mode])
    assert_all_time_is_there(result, mode)
    assert seconds(result.profile, under("work", "main")) > 0


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "way, threads",
    [("for_ever", 1), ("submit_and_wait", 1), ("with_limit", 1), ("with_mask", 1), ("for_ever", 3)],
)
def test_io_uring_waits(way, threads, mode):
    waiter = program(PROGRAMS / "uring_waits.c", libs=["-luring"])
    if run(waiter, check=False).returncode != 0:
        skip_as_forbidden("io_uring")
    assert_all_time_is_there(unharmed([waiter, way, threads], **MODES[mode]), mode)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("wait", ["read", "restarted_read", "sigsuspend", "ppoll"])
def test_the_host_s_own_signal_decides_how_a_wait_ends(wait, mode):
    unharmed([program(PROGRAMS / "overtaken_waits.c"), wait], **MODES[mode])
