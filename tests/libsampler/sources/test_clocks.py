"""Any rate is delivered to an ordinary user, kernel time and waiting included, in true seconds."""

import os
import platform
from pathlib import Path

import pytest

from harness import SHARED_PROGRAMS, pprof, require_program, run, symprof
from harness.pprof import marked
from harness.profiled import OUTPUT, host, labelled, profiled, program, refusing, script, seconds
from harness.profiled import share, under
from harness.skips import skip_as_forbidden
from harness.tolerance import INTERLEAVED, TICK, assert_time, assert_times

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture
def perf_clock(ordinary_user):
    """Skips the test where an ordinary user has no perf events."""
    meter = program(SHARED_PROGRAMS / "empty_handler.c", "-shared", "-fPIC")
    probe = run("true", env={"LD_PRELOAD": meter, "CPUPROFILE_FREQUENCY": 4000}, check=False)
    if probe.returncode or int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        skip_as_forbidden("perf_event_open")


def check_kernel_time(result):
    assert (result.stdout, result.stderr) == ("ok\n", "")
    assert seconds(result.profile) == pytest.approx(result.cpu_seconds, rel=0.03)
    for function in ("compute", "read_zeros", "touch_pages"):
        assert_time(result.profile, function, 0.66, 20)
    in_kernel = labelled(mode="kernel")
    assert share(result.profile, in_kernel, under("compute")) < 0.2
    assert share(result.profile, in_kernel, under("read_zeros")) > 0.8
    assert share(result.profile, in_kernel, under("touch_pages")) > 0.5


@pytest.mark.parametrize("frequency", [100, 250, 1000, 4000])
@pytest.mark.parametrize("prefix", [None, "perf_event_open"], ids=["allowed", "perf denied"])
def test_kernel_time(ordinary_user, frequency, prefix):
    prefix = refusing(prefix) if prefix else ()
    check_kernel_time(ordinary_user.profiled([host("kernel_time")], prefix, frequency=frequency))


def test_user_code_between_system_calls_gets_its_samples(ordinary_user, perf_clock):
    profile = ordinary_user.profiled([host("kernel_time")], frequency=4000).profile
    assert profile.total(under("compute"), index=0) >= 0.9 * 4000 * 0.66


@pytest.mark.parametrize("frequency", [1000, 4000, 10000])
def test_the_rate_is_delivered_to_every_thread(ordinary_user, perf_clock, frequency):
    command = script("thread beta=600 end alpha=600 join fork delta=600 end")
    profile = ordinary_user.profiled(command, frequency=frequency).profile
    assert_times(profile, alpha=0.6, beta=0.6, delta=0.6)
    for function in ("alpha", "beta", "delta"):
        assert profile.total(under(function), index=0) == pytest.approx(0.6 * frequency, rel=0.1)
    facts = pprof.read(OUTPUT).facts
    assert facts["clock"] == "perf" and "rate_limit" not in facts


@pytest.mark.parametrize(
    "settings, clock",
    [
        ({"frequency": round(1 / TICK)}, "thread"),
        ({"frequency": 2 * round(1 / TICK), "clock": "auto"}, "perf"),
        ({"frequency": 100, "clock": "perf"}, "perf"),
    ],
)
def test_the_choice_of_clock(ordinary_user, perf_clock, settings, clock):
    profile = ordinary_user.profiled(script("alpha=200 in_kernel=200"), **settings).profile
    assert pprof.read(OUTPUT).facts["clock"] == clock
    assert_times(profile, alpha=0.2, in_kernel=0.2)


@pytest.mark.parametrize("clock", ["auto", "perf"])
def test_the_report_says_why_a_rate_was_not_delivered(clock):
    command = script("alpha=300")
    result = profiled(command, refusing("perf_event_open"), frequency=4000, clock=clock)
    assert_times(result.profile, alpha=0.3)
    delivered = int(pprof.read(OUTPUT).facts["delivered"])
    assert delivered < 2 / TICK
    report = " ".join(symprof(OUTPUT).stdout.split())
    assert "4000 Hz" in report and f"{delivered} Hz" in report and "perf_event_open" in report


def test_perf_events_run_out(ordinary_user, perf_clock):
    """Each event needs a locked page, and without ulimit -l a user has only a few hundred."""
    prefix = [require_program("prlimit"), "--memlock=0"]
    result = ordinary_user.profiled(
        [program(SHARED_PROGRAMS / "idle_threads.c"), "300", "12"], prefix, frequency=4000
    )
    assert seconds(result.profile) == pytest.approx(result.cpu_seconds, rel=0.1)


def test_the_profile_records_the_process_s_own_clocks():
    result = profiled(script("alpha=200 nap=600 fork beta=100 end"))
    facts = {k: int(v) / 1e9 for k, v in pprof.read(OUTPUT).facts.items() if k.endswith("_ns")}
    assert 0.2 <= facts["cpu_ns"] <= result.cpu_seconds - 0.1
    assert 0.1 <= facts["child_cpu_ns"] <= result.cpu_seconds - 0.2
    assert 0.9 <= facts["wall_ns"] <= result.elapsed_seconds


def test_a_program_that_mostly_waits_is_pointed_to_wall_clock_mode():
    profiled(script("alpha=50 nap=1000"))
    assert "CPUPROFILE_REALTIME=1" in symprof(OUTPUT).stdout


class TestWallClock:
    # A wait is seen at the next look, so each may lose a period at either end.
    PERIOD = 0.01

    @pytest.mark.parametrize("flag", ["-O2", "-O0", "-fno-omit-frame-pointer"])
    def test_waits_have_whole_stacks_and_their_true_time(self, ordinary_user, flag):
        result = ordinary_user.profiled([host("mostly_waiting", flag)], realtime=1)
        profile, blocked = result.profile, labelled(state="blocked")
        assert (result.stdout, result.stderr) == ("ok\n", "")
        assert profile.sample_types[-1] == profile.period_type == ("wall", "nanoseconds")
        assert profile.period == self.PERIOD * 1e9

        delay = result.elapsed_seconds - 1.2
        slack = 6 * self.PERIOD
        for chain, least in [
            (["await_reply", "main", "_start"], 0.6),
            (["back_off", "main", "_start"], 0.3),
            (["handle_reply", "main", "_start"], 0.3),
            (["idle_worker"], 1.2),
        ]:
            assert least - slack <= seconds(profile, under(*chain)) <= least + delay + slack, chain
            assert round(share(profile, blocked, under(*chain))) == (chain[0] != "handle_reply")
        assert seconds(profile, marked("[truncated")) == 0
        states = {s.labels["state"] for s in profile.samples if not marked("[lost")(s)}
        assert states == {"running", "blocked"}

    def test_every_thread_accounts_for_the_elapsed_time(self):
        """More threads spin than there are cores, so they also wait for their turn."""
        pinned = [require_program("taskset"), "-c", str(min(os.sched_getaffinity(0)))]
        steps = "thread forever alpha=1 end end " * 3 + "nap=1000 exit=0"
        profile = profiled(script(steps), pinned, realtime=1).profile
        assert seconds(profile) == pytest.approx(4 * profile.duration_nanos / 1e9, rel=0.1)
        assert seconds(profile, under("alpha")) > 0.6 * seconds(profile)

    def test_work_in_step_with_the_period_gets_its_share(self):
        result = profiled([program(PROGRAMS / "metronome.c"), 10, 3, 200], realtime=1)
        asleep = result.profile.duration_nanos / 1e9 - float(result.stdout)
        assert_time(result.profile, labelled(state="blocked"), asleep, INTERLEAVED)

    def test_brief_work_is_seen_on_a_core_that_the_watcher_shares(self):
        """Under the batch policy, a thread that wakes does not preempt one that is running."""
        core = str(min(os.sched_getaffinity(0)))
        prefix = [require_program("taskset"), "-c", core, require_program("chrt"), "--batch", "0"]
        profile = profiled(
            [program(PROGRAMS / "metronome.c"), 3, 1, 500], prefix, realtime=1
        ).profile
        awake = seconds(profile) - seconds(profile, labelled(state="blocked"))
        assert awake >= 0.5 - 6 * self.PERIOD

    def test_a_very_deep_stack_is_sampled_less_often(self):
        profile = profiled([host("sigprof_nesting"), 200_000], realtime=1).profile
        assert profile.total(under("work"), index=0) < 0.5 * seconds(profile) / self.PERIOD

    def test_a_thousand_sleepers_are_all_there(self):
        profile = profiled(
            [program(SHARED_PROGRAMS / "idle_threads.c"), "1000", "0", "1"], realtime=1
        ).profile
        assert seconds(profile, under("work_then_sleep")) >= 1000

    def test_a_wait_that_begins_during_a_slow_dlclose_gets_its_stack(self):
        plugin = program(PROGRAMS / "slow_plugin.c", "-shared", "-fPIC")
        steps = f"load={plugin} thread nap=50 alpha=1 nap=1000 end unload join"
        assert (
            seconds(profiled(script(steps), realtime=1).profile, under("nap", "take_steps")) > 0.5
        )

    @pytest.mark.skipif(platform.machine() != "x86_64", reason="other ports lose the caller")
    def test_waits_in_vfork_and_posix_spawn_have_their_callers(self):
        profile = profiled([program(PROGRAMS / "slow_starts.c")], realtime=1).profile
        for function in ("by_vfork", "by_spawn"):
            assert seconds(profile, under(function, "main")) >= 0.3 - 6 * self.PERIOD

    def test_children_and_killed_runs(self):
        result = profiled(script("nap=200 fork nap=300 end raise=9"), check=False, realtime=1)
        assert seconds(result.profile, under("nap")) >= 0.5 - 6 * self.PERIOD
