"""A host's own use of SIGPROF has its usual effect, even where no wrapper sees it."""

import platform
import re
from pathlib import Path

import pytest

from harness import require_program, run
from harness.hosts import HOSTS
from harness.pprof import marked
from harness.profiled import MODES, MODES_AND_IDLE, host, program, under, unharmed
from harness.tolerance import assert_parts, assert_work

PROGRAMS = Path(__file__).parent / "programs"
CASES = """spawn_while_pending system_while_pending exec_while_pending bare_exec_while_pending
    failed_exec_while_pending system_while_ignored popen_while_ignored execveat_while_ignored
    fexecve_while_ignored discard_by_ignoring wait_while_ignored wait_while_blocked use_sigstkflt
    wait_for_sigstkflt system_among_threads popen_among_threads block_after_bare_fork
    wait_for_pthread_kill read_pthread_kill""".split()


@pytest.mark.parametrize("mode", MODES_AND_IDLE)
@pytest.mark.parametrize("case", CASES)
def test_pending_blocked_and_ignored(case, mode):
    result = unharmed([program(PROGRAMS / "own_sigprof_cases.c"), case], **MODES_AND_IDLE[mode])
    if mode != "idle":
        assert_work(result.profile, work=0.05)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("change", ["reset_all", "ignore_all", "block_all"])
@pytest.mark.parametrize("loading", ["deepbind", "dlmopen"])
def test_a_plugin_that_binds_past_the_wrappers(loading, change, mode):
    plugin = program(PROGRAMS / "signal_plugin.c", "-shared", "-fPIC")
    command = [program(PROGRAMS / "isolated_plugin_host.c"), loading, plugin, change]
    profile = unharmed(command, **MODES[mode]).profile

    def is_after_or_lost(sample):
        return under("after_plugin")(sample) or marked("[lost")(sample)

    assert_parts(profile, [("before_plugin", 0.1, 1), (is_after_or_lost, 0.2, 1)], mode == "wall")


@pytest.mark.parametrize("mode", MODES)
def test_a_gprof_build_gets_both_profiles(mode):
    built = program(PROGRAMS / "gprof_host.c", "-pg")
    profile = unharmed([built], **MODES[mode]).profile
    table = run(require_program("gprof"), "--brief", "--flat-profile", built).stdout
    by_gprof = float(re.search(r"(?m)^ *\S+ +\S+ +(\S+) .* work$", table)[1])
    assert by_gprof == pytest.approx(float(Path("ticked").read_text()), 0.1)
    assert_work(profile, work=1)


def test_the_watcher_s_time_wakes_no_sleeper():
    unharmed([program(PROGRAMS / "timer_beside_watcher.c")], realtime=1, frequency=10000)


def test_a_single_expiry_in_the_watcher_reaches_the_host():
    unharmed([host("handler_longjmp")], realtime=1, frequency=10000)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", [name for name in HOSTS if "sigprof" in name])
def test_where_the_kernel_s_version_puts_sigprof_behind_a_guard(name, mode):
    old_version = ["setarch", platform.machine(), "--uname-2.6"]
    profile = unharmed([host(name)], old_version, **MODES[mode]).profile
    assert any(profile.cum(function) for function in HOSTS[name].times)
