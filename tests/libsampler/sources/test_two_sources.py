"""WALLPROFILE runs a profile of elapsed time beside that of CPU time, each with its own store."""

import signal

import pytest

from harness import pprof
from harness.profiled import OUTPUT, by_api, files, labelled, profiled, read, script, seconds
from harness.profiled import share, under
from harness.tolerance import assert_times, assert_total, assert_work

WALL = {"WALLPROFILE": "wall.prof"}
# A wait is seen at the next look, so each may lose a period of 10 ms at either end.
SLACK = 0.04


def check_wall(profile, asleep, **work):
    assert profile.sample_types[-1] == ("wall", "nanoseconds")
    assert seconds(profile, under("nap")) >= asleep - SLACK
    assert share(profile, labelled(state="blocked"), under("nap")) > 0.9
    assert_work(profile, **work)


@pytest.mark.parametrize("frequency", [250, 4000])
@pytest.mark.parametrize("end", ["exit=0", "raise=9"])
def test_both_are_true(frequency, end):
    steps = f"alpha=200 nap=300 thread beta=200 end join fork exec delta=200 nap=100 end {end}"
    cpu = profiled(script(steps), check=False, frequency=frequency, **WALL).profile
    assert cpu.sample_types[-1] == ("cpu", "nanoseconds")
    assert_times(cpu, alpha=0.2, beta=0.2, delta=0.2)
    assert_total(cpu, 0.6)
    check_wall(read("wall.prof"), 0.4, alpha=0.2, beta=0.2, delta=0.2)


def test_it_runs_alone_and_has_its_own_rate():
    profiled(script("alpha=100 nap=200"), CPUPROFILE=None, WALLPROFILE_FREQUENCY=200, **WALL)
    assert files() == ["wall.prof"] and pprof.read("wall.prof").period == 5_000_000
    check_wall(read("wall.prof"), 0.2, alpha=0.1)


def test_the_api_starts_and_stops_the_other_without_touching_it():
    result = by_api("alpha=100 start=out.prof beta=100 stop nap=200 delta=100", **WALL)
    assert_times(result.profile, alpha=0, beta=0.1, delta=0)
    check_wall(read("wall.prof"), 0.2, alpha=0.1, beta=0.1, delta=0.1)


def test_one_signal_switches_both():
    toggle = f"raise={signal.SIGUSR2:d}"
    steps = f"delta=50 {toggle} alpha=100 nap=200 {toggle} delta=50"
    profiled(script(steps), CPUPROFILESIGNAL=int(signal.SIGUSR2), **WALL)
    assert files() == ["out.prof.0", "wall.prof.0"]
    assert_times(read("out.prof.0"), alpha=0.1, delta=0)
    check_wall(read("wall.prof.0"), 0.2, alpha=0.1)


def test_the_watcher_s_own_time_is_not_the_program_s():
    profiled(script("alpha=100 nap=1000"), WALLPROFILE_FREQUENCY=10000, **WALL)
    assert int(pprof.read(OUTPUT).facts["cpu_ns"]) / 1e9 == pytest.approx(0.1, abs=0.01)


def test_one_source_cannot_serve_two_profiles():
    result = profiled(script("alpha=20"), realtime=1, **WALL)
    assert "CPUPROFILE_REALTIME" in result.complaint and files() == ["out.prof"]
