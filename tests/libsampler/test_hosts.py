"""Every program in tests/hosts is unharmed, and gets the profile that its header describes."""

import signal

import pytest

from harness import TESTS
from harness.hosts import HOSTS, check_host, command_for
from harness.pprof import marked
from harness.profiled import MODES, host, profiled, under
from harness.tolerance import assert_time

HOST_MODES = {**MODES, "1000Hz": {"frequency": 1000}}


def test_every_host_is_listed():
    assert sorted(HOSTS) == sorted(source.stem for source in (TESTS / "hosts").glob("*.c*"))


@pytest.mark.parametrize("mode", HOST_MODES)
@pytest.mark.parametrize("name", HOSTS)
def test_host(name, mode):
    check_host(name, **HOST_MODES[mode])


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["250Hz", "wall"])
@pytest.mark.parametrize("name", HOSTS)
def test_host_on_overlayfs(name, mode, on_overlayfs):
    check_host(name, **MODES[mode])


def test_an_onstack_handler_with_no_alternate_stack_may_use_a_large_frame():
    assert profiled([host("masked_handler"), 512 << 10]).stdout == "ok\n"


def test_the_host_s_timer_may_fire_during_a_sample():
    assert profiled([host("sigprof_nesting")], frequency=10000).stdout == "ok\n"


def test_the_host_s_own_sigprof_can_be_read_from_a_signalfd():
    assert profiled([host("sigprof_blocked"), 1]).stdout == "ok\n"


def test_it_can_when_another_signal_is_chosen_for_sampling():
    number = int(signal.SIGRTMIN) + 3
    assert profiled([host("sigprof_blocked"), 1], timer_signal=number).stdout == "ok\n"


@pytest.mark.parametrize("walker", ["cfi", "libunwind"])
def test_callers_of_code_without_unwind_data_are_never_invented(walker):
    profile = profiled(command_for("jit_code"), frequency=1000, unwinder=walker).profile

    def is_generated(sample):
        leaf = sample.stack[0]
        return leaf.address and not (leaf.mapping and leaf.mapping.path.startswith(("/", "[vdso")))

    assert_time(profile, is_generated, 0.5)
    for sample in profile.samples:
        if is_generated(sample) or sample.leaf == "count_down":
            callers = [at.lines[-1].function for at in sample.stack[1:]]
            assert callers[0].startswith("[truncated") or callers[:2] == ["drive_routine", "main"]


def test_time_of_threads_that_the_c_library_makes_is_accounted_for():
    profile = profiled(command_for("libc_threads")).profile
    assert_time(profile, lambda s: under("on_timer")(s) or marked("[lost")(s), 0.3)
