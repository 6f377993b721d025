"""gperftools' functions keep their contracts; see programs/script_api.h for what steps print."""

import gzip
import os
import stat
import time
from pathlib import Path

import pytest

from harness import LIBRARY, pprof, run
from harness.profiled import OUTPUT, by_api, files, paused, profiled, program, read, report
from harness.profiled import resume, script
from harness.tolerance import assert_times, assert_total

PROGRAMS = Path(__file__).parent / "programs"
STOPPED = "0 0 0 0 "


def test_only_the_time_between_start_and_stop_is_profiled():
    result = by_api("alpha=50 start=out.prof beta=200 stop delta=50")
    assert (result.stdout, result.stderr, files()) == ("1\n", "", ["out.prof"])
    assert_times(result.profile, alpha=0, beta=0.2, delta=0)
    assert_total(result.profile, 0.2)


def test_exit_stops_the_profile():
    assert_times(by_api("start=out.prof alpha=100 exit=0").profile, alpha=0.1)
    assert files() == ["out.prof"]


def test_a_second_start_fails_and_the_first_carries_on():
    result = by_api("start=out.prof alpha=100 start=other.prof beta=100")
    assert [line[0] for line in result.lines] == ["1", "0"]
    assert files() == ["out.prof"]
    assert_times(result.profile, alpha=0.1, beta=0.1)


def test_start_fails_while_the_environment_has_a_profile_running():
    result = profiled(script("start=other.prof alpha=100 stop beta=50"))
    assert result.stdout[0] == "0" and files() == ["out.prof"]
    assert_times(result.profile, alpha=0.1, beta=0)


@pytest.mark.parametrize(
    "path, cause",
    [
        ("missing/out.prof", "No such file or directory"),
        ("", "No such file or directory"),
        (".", "Is a directory"),
        ("x" * 5000, "File name too long"),
    ],
    ids=["missing folder", "empty", "folder", "too long"],
)
def test_a_failed_start_sets_errno_and_a_later_one_works(path, cause):
    result = by_api(f"start={path} state start=out.prof alpha=100")
    assert result.lines == [f"0 {cause}", STOPPED, "1"]
    assert_times(result.profile, alpha=0.1)


def test_a_restart_counts_from_zero():
    by_api("start=one alpha=100 stop delta=50 start=two beta=100 stop start=one delta=100 stop")
    assert_times(read("two"), alpha=0, beta=0.1, delta=0)
    assert_total(read("two"), 0.1)
    assert_times(read("one"), alpha=0, beta=0, delta=0.1)


def test_stop_and_flush_do_nothing_when_no_profile_runs():
    result = by_api("stop flush no_ops alpha=20 state")
    assert (result.lines, result.stderr, files()) == ([STOPPED], "", [])


def test_flush_writes_a_whole_profile_and_sampling_goes_on():
    result = by_api("start=out.prof alpha=100 flush copy=out.prof:early beta=100 stop")
    assert pprof.read("early").facts["end"] == "flushed"
    assert_times(read("early"), alpha=0.1, beta=0)
    assert_times(result.profile, alpha=0.1, beta=0.1)


def test_a_reader_never_sees_half_a_file():
    with paused("branches=20:50 flush pause forever branches=20:1 flush end") as process:
        process.stdin.write("\n")
        process.stdin.flush()
        versions = set()
        while len(versions) < 20:
            data = OUTPUT.read_bytes()
            assert gzip.decompress(data) and process.poll() is None
            versions.add(data)


def test_state_describes_the_running_profile():
    before = int(time.time()) - 1
    result = by_api("start=out.prof alpha=200 state stop state")
    enabled_for_all, enabled, start_time, samples, name = result.lines[1].split()
    assert (enabled_for_all, enabled, name) == ("1", "1", "out.prof")
    assert before <= int(start_time) <= time.time()
    assert 0 <= pprof.read(OUTPUT).total(index=0) - int(samples) <= 2 < int(samples)
    assert result.lines[2] == STOPPED


def test_state_cuts_a_long_name():
    path = "/".join(["d" * 200] * 6) + "/out.prof"
    Path(path).parent.mkdir(parents=True)
    assert by_api(f"start={path} state").lines[1].split()[-1] == path[:1023]
    assert pprof.read(path).facts["end"] == "normal"


def test_the_name_is_taken_literally():
    by_api("start=out.prof", use_pid=1, PMI_RANK=3)
    assert files() == ["out.prof"]


def test_the_file_mode_follows_the_umask():
    by_api("start=out.prof", prefix=["sh", "-c", 'umask 027; exec "$@"', "sh"])
    assert stat.S_IMODE(OUTPUT.stat().st_mode) == 0o640


def test_a_relative_name_survives_chdir():
    os.mkdir("elsewhere")
    result = by_api("start=out.prof alpha=100 chdir=elsewhere beta=100 flush stop")
    assert_times(result.profile, alpha=0.1, beta=0.1)
    assert os.listdir("elsewhere") == []


@pytest.mark.parametrize("frequency", [250, 4000])
def test_the_filter_runs_in_the_sampled_thread_and_rejected_time_is_counted_nowhere(frequency):
    steps = "start_filtered=out.prof thread delta=200 end alpha=100 keep=1 beta=200 keep=0 join"
    profile = by_api(steps, frequency=frequency).profile
    assert_times(profile, alpha=0, beta=0.2, delta=0)
    assert_total(profile, 0.2)


def test_a_restart_forgets_the_filter():
    assert_times(by_api("start_filtered=one stop start=out.prof alpha=100").profile, alpha=0.1)


def test_registering_and_the_deprecated_calls_change_nothing():
    assert_times(by_api("start=out.prof no_ops alpha=200").profile, alpha=0.2)


@pytest.mark.parametrize("frequency", [250, 4000])
def test_threads_from_before_and_after_the_start_are_sampled(frequency):
    steps = "thread pause alpha=200 end start=out.prof thread beta=200 end delta=100 pid join"
    with paused(steps, CPUPROFILE=None, frequency=frequency) as process:
        while not process.stdout.readline().startswith(f"{process.pid}\n"):
            assert process.poll() is None
        resume(process)
    assert_times(read(), alpha=0.2, beta=0.2, delta=0.1)


def test_any_thread_may_start_and_stop():
    steps = "thread start=out.prof end join alpha=200 thread stop end join beta=50"
    assert_times(by_api(steps).profile, alpha=0.2, beta=0)


@pytest.mark.parametrize("settings", [{"CPUPROFILE": None}, {"frequency": 4000}])
def test_get_stack_trace(settings):
    assert (
        profiled([program(PROGRAMS / "stack_trace.c", link_sampler=True)], **settings).stdout
        == "ok\n"
    )


class TestLoadedByDlopen:
    @pytest.mark.parametrize("frequency", [250, 4000])
    def test_all_threads_are_sampled(self, frequency):
        steps = (
            f"thread nap=300 alpha=200 end load={LIBRARY} start=out.prof "
            "thread nap=100 beta=200 end delta=200 join stop"
        )
        result = by_api(steps, LD_PRELOAD=None, frequency=frequency)
        assert_times(result.profile, alpha=0.2, beta=0.2, delta=0.2)

    def test_the_environment_starts_a_profile(self):
        result = profiled(script(f"alpha=50 load={LIBRARY} beta=200"), LD_PRELOAD=None)
        assert_times(result.profile, alpha=0, beta=0.2)

    @pytest.mark.parametrize("stop", ["stop", ""])
    def test_dlclose_harms_nothing(self, stop):
        steps = f"load={LIBRARY} start=out.prof alpha=100 {stop} unload thread beta=50 end join"
        assert_times(by_api(f"{steps} fork beta=20 end", LD_PRELOAD=None).profile, alpha=0.1)

    def test_a_forked_child_has_its_own_profile(self):
        steps = f"load={LIBRARY} start=out.prof alpha=100 fork beta=100 end"
        assert_times(by_api(steps, LD_PRELOAD=None).profile, alpha=0.1, beta=0.1)

    def test_exec_leaves_no_timer_behind(self):
        result = by_api(f"load={LIBRARY} start=out.prof alpha=100 exec beta=100", LD_PRELOAD=None)
        assert_times(result.profile, alpha=0.1, beta=0)

    def test_python_can_use_it_through_ctypes(self):
        code = (
            f"import ctypes, time; lib = ctypes.CDLL('{LIBRARY}'); lib.ProfilerStart(b'out.prof')\n"
            "end = time.process_time() + 0.2\n"
            "while time.process_time() < end: sum(range(10000))\n"
            "lib.ProfilerStop()"
        )
        run("/usr/bin/python3", "-c", code)
        assert_total(pprof.read(OUTPUT), 0.2)

    def test_unwrapped_it_sends_no_flood_of_real_time_signals(self):
        code = (
            f"import ctypes, resource, signal, time; lib = ctypes.CDLL('{LIBRARY}')\n"
            "def work(end):\n"
            "    while time.process_time() < end: sum(range(10000))\n"
            "lib.ProfilerStart(b'out.prof'); work(0.1)\n"
            "resource.setrlimit(resource.RLIMIT_SIGPENDING, (50, 50))\n"
            "signal.pthread_sigmask(signal.SIG_BLOCK, [40]); work(0.2); lib.ProfilerStop()"
        )
        settings = {"CPUPROFILE_TIMER_SIGNAL": 40, "CPUPROFILE_FREQUENCY": 4000}
        run("/usr/bin/python3", "-c", code, env=settings)
        assert "CPUPROFILE_TIMER_SIGNAL below 32" in report()
