"""A host may become a daemon, change its namespaces or enter a sandbox, and keeps its profile."""

from pathlib import Path

import pytest

from harness import run
from harness.profiled import MODES, program, report, unharmed
from harness.skips import skip_as_forbidden
from harness.tolerance import assert_work

SOURCE = Path(__file__).parent / "programs" / "leaves.c"
every_mode = pytest.mark.parametrize("mode", MODES)


def check(case, mode):
    profile = unharmed([program(SOURCE), case], **MODES[mode]).profile
    assert_work(profile, before_leaving=0.1, after_leaving=0.1)


@every_mode
def test_the_parent_of_a_daemon_has_ended_normally(mode):
    check("daemon", mode)
    assert "normally" not in report()


@every_mode
@pytest.mark.parametrize("kind", ["user", "mount", "pid"])
def test_changes_of_namespace_succeed_and_leave_no_thread_behind(kind, mode):
    if run("unshare", f"--{kind}", "true", check=False).returncode != 0:
        skip_as_forbidden(f"{kind} namespaces")
    check(f"{kind}_namespace", mode)


@every_mode
def test_an_exit_from_a_sandbox_makes_no_other_call(mode):
    check("sandbox", mode)
