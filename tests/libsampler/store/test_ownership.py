"""A store belongs to one process, which is known by more than its pid, until that really ends."""

from pathlib import Path

import pytest

from harness import pprof
from harness.profiled import MODES, OUTPUT, as_pid_1, program, read, report, unharmed
from harness.skips import root_only
from harness.tolerance import assert_work

PROGRAMS = Path(__file__).parent / "programs"
every_mode = pytest.mark.parametrize("mode", MODES)
from_any_thread = pytest.mark.parametrize("maker", [[], ["thread"]], ids=["main", "thread"])


def check_bare_children(arguments, mode, prefix=()):
    unharmed([program(PROGRAMS / "bare_children.c"), *arguments], prefix, 10, **MODES[mode])
    assert pprof.read(OUTPUT).facts["end"] == "normal"
    assert_work(read(OUTPUT, "--no-children"), before_children=0.1, after_children=0.1)


@every_mode
@from_any_thread
@pytest.mark.parametrize(
    "way", ["_Fork", "raw_fork", "clone", "clone_vfork", "clone_shared_memory"]
)
def test_a_child_that_runs_no_fork_handlers(way, maker, mode):
    check_bare_children([way, *maker], mode)


@every_mode
@from_any_thread
@pytest.mark.parametrize("way", ["clone_new_pid", "clone_vfork_new_pid"])
def test_a_child_of_pid_1_that_is_pid_1_too(way, maker, mode):
    check_bare_children([way, *maker], mode, as_pid_1())


@root_only
@every_mode
@pytest.mark.parametrize("before", ["seteuid", "chroot", "work"])
def test_a_failed_exec_keeps_the_profile(before, mode):
    result = unharmed([program(PROGRAMS / "failed_exec_killed.c"), before], **MODES[mode])
    assert_work(result.profile, after_failed_exec=0.3)
    assert "did not end normally" in report() and "by exec" not in report()
