"""Each environment variable does what gperftools' users expect, and a bad value harms nothing."""

import signal
from pathlib import Path

import pytest

from harness import pprof
from harness.profiled import OUTPUT, files, host, profiled, read, script
from harness.skips import skip_as_forbidden
from harness.tolerance import TICK, assert_times, assert_total

TOGGLE = f"raise={signal.SIGUSR2:d} nap=100"


@pytest.mark.parametrize("value", [None, ""])
def test_without_a_name_nothing_is_sampled_or_written(value):
    result = profiled(script("alpha=20 count_threads state"), CPUPROFILE=value, frequency=4000)
    assert (result.lines, result.stderr, files()) == (["1", "0 0 0 0 "], "", [])


def test_an_idle_library_sets_no_timer():
    if not Path("/proc/self/timers").exists():
        skip_as_forbidden("reading /proc/self/timers")
    assert profiled(["cat", "/proc/self/timers"], CPUPROFILE=None).stdout == ""


def test_the_defaults():
    result = profiled(script("alpha=200 count_threads"))
    assert (result.stdout, result.stderr, files()) == ("1\n", "", ["out.prof"])
    profile = pprof.read(OUTPUT)
    assert profile.period == 4_000_000
    assert (profile.facts["frequency"], profile.facts["unwinder"]) == ("250", "cfi")


def test_verbose_names_the_file():
    lines = profiled(script("alpha=20"), verbose=1).stderr.splitlines()
    assert all(line.startswith("libsampler: ") for line in lines)
    assert any("out.prof" in line for line in lines)


@pytest.mark.parametrize("name", ["with space.prof", "профиль.prof", "100%s%n", "-dash"])
def test_any_file_name_works(name):
    profiled(script("alpha=60 fork beta=60 end"), CPUPROFILE=name)
    assert_times(read(f"./{name}"), alpha=0.06, beta=0.06)


@pytest.mark.parametrize(
    "variable, value",
    [
        *(("CPUPROFILE_FREQUENCY", v) for v in ("0", "-5", "100x", "fast", "10001", "9" * 30)),
        ("CPUPROFILE_CLOCK", "sundial"),
        ("CPUPROFILE_UNWINDER", "magic"),
        ("CPUPROFILE_FORMAT", "xml"),
        ("CPUPROFILE_MAX_MB", "0"),
        ("CPUPROFILE_MAX_MB", "lots"),
        ("CPUPROFILE_TIMER_SIGNAL", "9"),
        ("CPUPROFILE_TIMER_SIGNAL", "99"),
        ("CPUPROFILE_CLOCK", "two\nlines"),
    ],
)
def test_a_bad_value_gets_one_line_and_the_profile_is_still_taken(variable, value):
    result = profiled(script("alpha=60 fork exec beta=60 end"), **{variable: value})
    assert variable in result.complaint
    assert_times(result.profile, alpha=0.06, beta=0.06)


@pytest.mark.parametrize("value", ["0", "65", "9", "SIGUSR2"])
def test_a_bad_switch_signal_gets_one_line(value):
    assert "CPUPROFILESIGNAL" in profiled(script("alpha=20"), CPUPROFILESIGNAL=value).complaint


@pytest.mark.parametrize("frequency, work_ms", [(1, 1200), (10, 400), (100, 400)])
def test_low_rates_keep_the_total(frequency, work_ms):
    profiled(script(f"alpha={work_ms}"), frequency=frequency)
    profile = pprof.read(OUTPUT)
    assert profile.period == 10**9 // frequency
    assert profile.total(index=0) <= work_ms / 1000 * frequency + 3
    assert_total(profile, work_ms / 1000)


@pytest.mark.parametrize(
    "settings, name",
    [
        *(({"use_pid": value}, "out.prof_{pid}") for value in ("1", "true", "Yes", "")),
        *(({"use_pid": value}, "out.prof") for value in ("0", "no")),
        ({"PMIX_RANK": 3, "PMI_RANK": 4, "SLURM_JOB_ID": 9}, "out.prof.rank-3"),
        ({"PMIX_RANK": "", "PMI_RANK": 4}, "out.prof.rank-4"),
        ({"SLURM_JOB_ID": 9, "SLURM_PROCID": 5, "PMI_RANK": 4}, "out.prof.slurmid-5"),
        ({"SLURM_JOB_ID": 9}, "out.prof_{pid}"),
        ({"OMPI_HOME": "/opt", "PMI_RANK": 4}, "out.prof_{pid}"),
        ({"OMPI_COMM_WORLD_RANK": 2}, "out.prof"),
        ({"PMIX_RANK": 3, "use_pid": 1}, "out.prof.rank-3_{pid}"),
    ],
)
def test_suffixes(settings, name):
    result = profiled(script("pid alpha=20"), **settings)
    assert files() == [name.format(pid=result.lines[0])]


@pytest.mark.parametrize("child", ["", "exec"])
def test_the_child_of_a_rank_adds_its_pid(child):
    result = profiled(script(f"alpha=20 fork {child} pid beta=60 end"), PMIX_RANK=3)
    assert files() == ["out.prof.rank-3", f"out.prof.rank-3_{result.lines[0]}"]
    assert_times(read("out.prof.rank-3"), beta=0.06)


def test_ranks_started_by_one_profiled_launcher_stay_apart():
    ranks = 'PMIX_RANK=0 "$0" alpha=60 & PMIX_RANK=1 "$0" beta=60; wait'
    profiled(["sh", "-c", ranks, *script("")])
    for rank, times in enumerate([{"alpha": 0.06, "beta": 0}, {"alpha": 0, "beta": 0.06}]):
        (path,) = Path().glob(f"out.prof.rank-{rank}*")
        assert_times(read(path), **times)


@pytest.mark.parametrize("frequency", [250, 4000])
def test_a_signal_switches_profiles_on_and_off(frequency):
    steps = f"delta=50 {TOGGLE} alpha=100 {TOGGLE} delta=50 {TOGGLE} beta=100"
    result = profiled(script(steps), CPUPROFILESIGNAL=int(signal.SIGUSR2), frequency=frequency)
    assert (result.stderr, files()) == ("", ["out.prof.0", "out.prof.1"])
    assert_times(read("out.prof.0"), alpha=0.1, beta=0, delta=0)
    assert_times(read("out.prof.1"), alpha=0, beta=0.1, delta=0)


def test_a_switch_that_is_never_used_writes_nothing():
    profiled(script("alpha=20"), CPUPROFILESIGNAL=int(signal.SIGUSR2))
    assert files() == []


def test_the_switch_may_interrupt_malloc():
    flicker = '"$0" & sleep 0.2; for i in 1 2 3 4 5 6; do kill -USR2 $!; sleep 0.05; done; wait $!'
    result = profiled(["sh", "-c", flicker, host("malloc_reentry")], CPUPROFILESIGNAL=12)
    assert result.stdout == "ok\n" and files()
    assert all(pprof.read(name).facts["end"] == "normal" for name in files())


@pytest.mark.parametrize("spelling", ["{:d}", "{:#x}", "0{:o}"])
def test_the_timer_signal_can_be_chosen(spelling):
    number = signal.SIGRTMIN + 3
    status = profiled(["cat", "/proc/self/status"], timer_signal=spelling.format(number)).stdout
    caught = int(status.split("SigCgt:")[1].split()[0], 16)
    assert caught >> (number - 1) & 1 and not caught >> (signal.SIGPROF - 1) & 1


@pytest.mark.parametrize("frequency", [250, 4000])
@pytest.mark.parametrize("number", [signal.SIGUSR2, signal.SIGRTMIN + 3])
def test_another_timer_signal_is_hidden_from_the_host_too(number, frequency):
    result = profiled([host("signalfd_loop")], timer_signal=int(number), frequency=frequency)
    assert (result.stdout, result.stderr) == ("ok\n", "")
    assert_total(result.profile, 0.4)


def test_per_thread_timers_need_no_registration():
    result = profiled(script("thread beta=100 end alpha=100 join"), per_thread_timers=0)
    assert result.stderr == ""
    assert_times(result.profile, alpha=0.1, beta=0.1)


@pytest.mark.parametrize("clock", ["thread", "itimer"])
def test_a_tick_bound_clock_gives_true_seconds_and_says_what_it_delivered(clock):
    profile = profiled(script("alpha=300 beta=100"), clock=clock, frequency=4000).profile
    assert_times(profile, alpha=0.3, beta=0.1)
    facts = pprof.read(OUTPUT).facts
    assert (facts["clock"], facts["frequency"]) == (clock, "4000")
    assert int(facts["delivered"]) < 2 / TICK and "tick" in facts["rate_limit"]


def test_the_interval_timer_does_not_outlive_exec():
    command = ["sh", "-c", 'exec env -i "$0" alpha=100', *script("")]
    assert profiled(command, clock="itimer").status == 0


def test_the_interval_timer_covers_threads_and_children():
    steps = "thread alpha=200 end join fork beta=200 end"
    assert_times(profiled(script(steps), clock="itimer").profile, alpha=0.2, beta=0.2)
