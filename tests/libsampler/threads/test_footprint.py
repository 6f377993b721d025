"""The library takes little address space and few mappings, so the host's limits stay its own."""

from pathlib import Path

import pytest

from harness import require_program, run
from harness.profiled import MODES, program, unharmed
from harness.tolerance import assert_work

PROGRAMS = Path(__file__).parent / "programs"
every_mode = pytest.mark.parametrize("mode", MODES)


def host_with(threads, mebibytes=0):
    return [program(PROGRAMS / "footprint.c"), threads, mebibytes]


def last_footprint():
    """The number of mappings, and their bytes."""
    mappings, kibibytes = map(int, Path("footprint").read_text().split())
    return mappings, kibibytes << 10


def check_under_limit(command, limit, mode):
    profile = unharmed(
        command, [require_program("prlimit"), f"--as={limit}"], **MODES[mode]
    ).profile
    assert_work(profile, work=0.1)


@every_mode
@pytest.mark.parametrize("threads, mebibytes, limit", [(1, 50, 10**8), (2000, 0, 10**9)])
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
