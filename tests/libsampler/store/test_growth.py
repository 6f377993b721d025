"""Memory and file size follow the number of distinct stacks, up to a cap; and the stress run."""

from pathlib import Path

import pytest

from harness import pprof, symprof
from harness.heap_runs import EXACT_BESIDE_CPU, HEAP_OUTPUT, figures
from harness.profiled import LIVE, MODES, OUTPUT, profiled, program, read, script, share, under
from harness.tolerance import assert_times, assert_total

PROGRAMS = Path(__file__).parent / "programs"


def live_bytes():
    return LIVE.stat().st_blocks * 512


def sizes_after(steps):
    """Returns the resident memory, the live file's blocks and the profile's size."""
    result = profiled(script(f"{steps} resident flush raw_exit=0"), frequency=4000)
    return int(result.stdout), live_bytes(), OUTPUT.stat().st_size


def test_ten_times_the_run_with_the_same_stacks_takes_no_more_room():
    short, long = sizes_after("branches=2:200"), sizes_after("branches=2:2000")
    # The longer run meets a few more of the rarely seen instructions, and libc's pages vary.
    assert long[0] <= short[0] + (512 << 10)
    assert long[1] <= short[1] + (64 << 10)
    assert long[2] <= short[2] + 2000
    assert sizes_after("branches=100:1000")[2] > 10 * long[2]


def test_ten_times_the_threads_one_after_another_take_no_more_memory():
    def resident_after(count):
        result = profiled(script("thread alpha=1 end join " * count + "resident"), frequency=4000)
        return int(result.stdout)

    assert resident_after(1000) <= resident_after(100) + (1 << 20)


def test_time_past_the_cap_shows_under_a_named_frame():
    result = profiled(script("alpha=100 branches=400:1500 raw_exit=0"), frequency=4000, max_mb=1)
    assert LIVE.stat().st_size <= 1 << 20
    assert_total(result.profile, 1.6)
    assert_times(result.profile, alpha=0.1)
    assert 0 < share(result.profile, under("[lost: store full]")) < 0.94
    assert "CPUPROFILE_MAX_MB" in symprof(OUTPUT).stdout


def check_stress(duration, **settings):
    command = [program(PROGRAMS / "stress.c", link_sampler=True), duration, 1000]
    result = profiled(command, timeout=duration + 120, CPUPROFILE=None, **settings)
    assert (result.stdout, result.stderr) == ("ok\n", "")
    for name in ("odd.prof", "even.prof", "child.prof"):
        assert pprof.read(name).facts["end"] == "normal"
    assert read("last.prof").cum("after_the_storm") > 0.17e9
    assert not LIVE.with_name("odd.prof.live").exists()


@pytest.mark.parametrize("mode", MODES)
def test_stress(mode, pytestconfig):
    check_stress(pytestconfig.getoption("stress_seconds"), **MODES[mode])


@pytest.mark.parametrize(
    "settings",
    [{"HEAP_PROFILE_MMAP": 1}, {"HEAP_PROFILE_SAMPLE_BYTES": None, "realtime": 1}],
    ids=["every block and mapping", "default"],
)
def test_stress_with_a_heap_profile(settings, pytestconfig):
    check_stress(pytestconfig.getoption("stress_seconds"), **{**EXACT_BESIDE_CPU, **settings})
    profile = pprof.read(HEAP_OUTPUT)
    assert profile.facts["end"] == "normal" and "heap_missed" not in profile.facts
    assert figures(read(HEAP_OUTPUT), under("reload_library"))[0] > 0
