"""The library leaves alone the stacks of coroutines, and what is live on an alternate stack."""

from pathlib import Path

import pytest

from harness.profiled import MODES, program, refusing, report, seconds, under, unharmed

SOURCE = Path(__file__).parent / "programs" / "other_stacks.c"
every_mode = pytest.mark.parametrize("mode", MODES)


def command(*arguments):
    return [program(SOURCE, "-U_FORTIFY_SOURCE"), *arguments]


@every_mode
@pytest.mark.parametrize("size", [1 << 14, 1 << 18])
def test_a_coroutine_that_is_made_by_a_signal(size, mode):
    profile = unharmed(command("made_by_signal", size), **MODES[mode]).profile
    assert seconds(profile, under("make_by_signal")) > 0.1


def test_a_stack_that_is_freed_while_the_watcher_reads_it_under_seccomp():
    prefix = refusing("process_vm_readv")
    result = unharmed(command("freed_after_a_wait"), prefix, realtime=1, frequency=10000)
    assert seconds(result.profile, under("usleep", "doze")) > 0


@every_mode
def test_exit_on_a_small_stack(mode):
    unharmed(command("left_by_exit", 4096), **MODES[mode])
    assert "normally" not in report()


@every_mode
def test_libc_s_own_signal_during_a_wrapper_on_the_alternate_stack(mode):
    unharmed(command("interrupted_by_libc"), **MODES[mode])
