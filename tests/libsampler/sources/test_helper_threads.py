"""The library's own threads run none of the host's code, and keep none of its old privileges."""

import os
import shutil
from pathlib import Path

import pytest

from harness import require_program, run
from harness.profiled import MODES, NOBODY, profiled, program, report, script, seconds
from harness.profiled import under, unharmed
from harness.skips import root_only, skip_as_forbidden
from harness.tolerance import assert_parts, assert_work

PROGRAMS = Path(__file__).parent / "programs"
every_mode = pytest.mark.parametrize("mode", MODES)
CHANGES = """setuid setresuid setreuid seteuid setgroups initgroups user_before_groups
    refused_change capset bounding_set no_new_privs setfsuid raw_calls""".split()
BECOME_NOBODY = f"--reuid={NOBODY} --regid={NOBODY}"
LAUNCHERS = {
    "setpriv": f"setpriv {BECOME_NOBODY} --clear-groups",
    "setpriv with groups": f"setpriv {BECOME_NOBODY} --init-groups --no-new-privs",
    "setpriv with capabilities": f"setpriv {BECOME_NOBODY} --clear-groups --bounding-set=-all",
    "chroot": f"chroot --userspec={NOBODY}:{NOBODY} --skip-chdir /",
}


@every_mode
@pytest.mark.parametrize("case", ["locked_across_fork", "not_locked"])
def test_a_host_with_its_own_allocator(case, mode):
    command = [program(PROGRAMS / "own_allocator.c"), case]
    profile = unharmed(command, timeout=10, **MODES[mode]).profile
    assert_parts(profile, [("parent_work", 0.1, 1), ("child_work", 0.1, 5)], mode == "wall")


@pytest.fixture
def in_own_folder(ordinary_user):
    """Both root and nobody may replace each other's files here."""
    os.chmod(ordinary_user.folder, 0o777)
    return ordinary_user


@root_only
@every_mode
@pytest.mark.parametrize("change", CHANGES)
def test_no_thread_keeps_what_the_host_gives_up(change, mode, in_own_folder):
    command = [program(PROGRAMS / "give_up_privileges.c"), change]
    profile = unharmed(command, **MODES[mode]).profile
    assert_work(profile, before_change=0.1, after_change=0.1)


@root_only
def test_the_report_says_why_a_new_user_s_waits_have_no_stack(in_own_folder):
    profile = profiled(script(f"nap=100 setuid={NOBODY} nap=300"), realtime=1).profile
    assert seconds(profile, under("[truncated: registers hidden]")) > 0.25
    assert "changed its user" in report() and "unwind data" not in report()


@root_only
@every_mode
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_launcher_that_changes_user(launcher, mode, in_own_folder):
    name, *options = LAUNCHERS[launcher].split()
    worker = script("alpha=100")
    command = [require_program(name), *options, shutil.copy(worker[0], "./script"), *worker[1:]]
    if run(*command, check=False).returncode != 0:
        skip_as_forbidden(launcher)
    result = profiled(command, LD_PRELOAD=in_own_folder.library, **MODES[mode])
    assert result.stderr == ""
    assert_work(result.profile, alpha=0.1)


def test_the_watcher_ends_if_the_host_waits_for_every_thread_to_answer_a_signal():
    unharmed([program(PROGRAMS / "signal_all_threads.c")], timeout=10, realtime=1)
    assert "could not give up" in report()
