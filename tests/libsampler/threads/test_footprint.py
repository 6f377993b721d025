"""The library takes little address space and few mappings, so the host's limits stay its own."""

from pathlib import Path

import pytest

from harness import require_program, run
from harness.profiled import MODES, profiled, program, report, unharmed
from harness.tolerance import assert_work

PROGRAMS = Path(__file__).parent / "programs"
every_mode = pytest.mark.parametrize("mode", MODES)
RECORD_SIZE = 140 << 10


def host_with(threads, mebibytes=0):
    return [program(PROGRAMS / "footprint.c"), threads, mebibytes]


def last_footprint():
    """The number of mappings, and their bytes."""
    mappings, kibibytes = map(int, Path("footprint").read_text().split())
    return mappings, kibibytes << 10


def check_under_limit(command, limit, mode):
    """The host succeeds. Threads for which the library has no room are owned up to."""
    result = profiled(command, [require_program("prlimit"), f"--as={limit}"], **MODES[mode])
    assert result.stdout == "ok\n"
    assert_work(result.profile, work=0.1)
    threads = command[1]
    if threads * RECORD_SIZE > limit / 10:
        assert "not sampled: Cannot allocate memory" in result.complaint
        assert "ulimit -v" in report()
    else:
        assert result.stderr == ""


@every_mode
@pytest.mark.parametrize(
    "threads, mebibytes, limit", [(1, 50, 10**8), (500, 0, 10**9), (2000, 0, 10**9)]
)
def test_under_a_generous_limit_on_address_space(threads, mebibytes, limit, mode):
    check_under_limit(host_with(threads, mebibytes), limit, mode)


@every_mode
@pytest.mark.parametrize("threads, mebibytes", [(1, 50), (1000, 0), (300, 50)])
def test_under_a_limit_a_quarter_above_the_host_s_need(threads, mebibytes, mode):
    run(*host_with(threads, mebibytes))
    check_under_limit(host_with(threads, mebibytes), last_footprint()[1] * 5 // 4, mode)


@pytest.mark.parametrize("mode", MODES)
def test_a_thread_takes_no_mappings_of_its_own(mode):
    """The kernel allows a process 65,530, and the C library takes two for each thread."""

    def added_to(threads):
        run(*host_with(threads))
        alone, _ = last_footprint()
        unharmed(host_with(threads), **MODES[mode])
        return last_footprint()[0] - alone

    assert added_to(1001) - added_to(1) <= 100
