"""Under gVisor, a CPU timer's signal can reach a thread that has since begun to wait."""

import os
from pathlib import Path

import pytest

from harness import SHARED_PROGRAMS, require_program, run
from harness.profiled import host, labelled, profiled, program, report, script, seconds, share
from harness.profiled import under, unharmed
from harness.skips import root_only, skip_as_forbidden

pytestmark = [pytest.mark.slow, root_only]
PROGRAMS = Path(__file__).parent / "sources/programs"
MODES = {"cpu": {}, "wall": {"realtime": 1}}
on_both_clocks = pytest.mark.parametrize("mode", MODES)


@pytest.fixture
def sandbox(tmp_path_factory, private_mounts):
    """Returns a prefix that runs a command in this folder, with no network."""
    state = tmp_path_factory.mktemp("runsc")
    runsc = [require_program("runsc"), f"--root={state}", "--network=none", "--ignore-cgroups"]
    prefix = [*runsc, "do", "-force-overlay=false", "-cwd", os.getcwd()]
    if run(*prefix, "true", check=False).returncode != 0:
        skip_as_forbidden("gVisor")
    return prefix


@on_both_clocks
def test_no_wait_ends_early(mode, sandbox):
    waiter = program(SHARED_PROGRAMS / "short_waits.c")
    result = unharmed([waiter, 1000], sandbox, timeout=120, **MODES[mode])
    assert seconds(result.profile, under("work", "main")) > 0
    assert "EINTR" not in report()


@on_both_clocks
@pytest.mark.parametrize("flag", [[], ["on_stack"]], ids=["plain", "on_stack"])
def test_the_host_s_own_signal_still_ends_a_wait(flag, mode, sandbox):
    waiter = program(PROGRAMS / "alarmed_waits.c")
    unharmed([waiter, 1000, *flag], sandbox, timeout=120, **MODES[mode])


@on_both_clocks
def test_no_transfer_is_cut_short(mode, sandbox):
    unharmed([host("whole_transfers")], sandbox, timeout=120, **MODES[mode])


def test_a_wait_that_cannot_be_restarted_is_reported(sandbox):
    waiter = program(SHARED_PROGRAMS / "short_waits.c", "-DBY_RAW_CALL")
    result = profiled([waiter, 2000], sandbox, check=False, timeout=120)
    assert ("EINTR" in result.stdout + result.stderr) == ("may have ended early" in report())


def test_blocked_time_is_kept_without_its_stack(sandbox):
    profile = profiled(script("nap=500"), sandbox, realtime=1).profile
    blocked = labelled(state="blocked")
    assert seconds(profile, blocked) > 0.4
    assert share(profile, under("[truncated: registers hidden]"), among=blocked) == 1
    assert "gVisor never shows it" in report()
