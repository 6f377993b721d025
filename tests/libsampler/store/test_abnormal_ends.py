"""However a process ends, every sample that was taken can be read."""

import contextlib
import os
import random
import signal
import time
from pathlib import Path

import pytest

from harness import pprof, start, symprof
from harness.profiled import LIVE, OUTPUT, environment, files, paused, profiled, read, resume
from harness.profiled import script
from harness.tolerance import assert_times

NO_CORE = ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh"]
ENDS = {
    "raise=2": -signal.SIGINT,
    "raise=15": -signal.SIGTERM,
    "raise=9": -signal.SIGKILL,
    "crash": -signal.SIGSEGV,
    "abort": -signal.SIGABRT,
    "raw_exit=7": 7,
    "exec raw_exit=7": 7,
}


@pytest.mark.parametrize("frequency", [250, 4000])
@pytest.mark.parametrize("end", ENDS)
def test_the_samples_survive(end, frequency):
    command = script(f"alpha=100 thread beta=60 end join {end}")
    prefix = [*NO_CORE, "env", "--default-signal"]
    result = profiled(command, prefix, check=False, frequency=frequency)
    assert (result.status, result.stderr) == (ENDS[end], "")
    assert_times(result.profile, alpha=0.1, beta=0.06)
    report = symprof(command[0], OUTPUT)
    assert "did not end normally" in report.stdout + report.stderr


@pytest.mark.parametrize("end", ["exit=3", "_exit=3"])
def test_a_normal_end_says_nothing_of_the_kind(end):
    result = profiled(script(f"alpha=60 {end}"), check=False)
    assert_times(result.profile, alpha=0.06)
    assert (result.status, files()) == (3, ["out.prof"])
    assert "normally" not in symprof(OUTPUT).stdout


def test_no_handler_is_installed_for_fatal_signals():
    status = profiled(["cat", "/proc/self/status"]).stdout
    caught = int(status.split("SigCgt:")[1].split()[0], 16)
    fatal = ("SIGINT", "SIGTERM", "SIGSEGV", "SIGBUS", "SIGABRT", "SIGHUP", "SIGQUIT")
    assert [name for name in fatal if caught >> (signal.Signals[name] - 1) & 1] == []


def test_samples_after_a_flush_survive_and_count_once():
    result = profiled(script("alpha=100 flush beta=100 raise=9"), check=False)
    assert_times(result.profile, alpha=0.1, beta=0.1)


def test_a_killed_run_is_not_hidden_by_an_earlier_profile_nor_the_reverse():
    profiled(script("alpha=100"))
    assert_times(profiled(script("beta=100 raise=9"), check=False).profile, alpha=0, beta=0.1)
    assert_times(profiled(script("delta=100")).profile, alpha=0, beta=0, delta=0.1)
    assert files() == ["out.prof"]


def test_a_running_process_can_be_read():
    with paused("alpha=100 pause beta=100") as process:
        assert_times(read(), alpha=0.1, beta=0)
        assert "still running" in symprof(OUTPUT).stdout
        assert resume(process) == ""
    assert_times(read(), alpha=0.1, beta=0.1)


def test_a_second_run_under_the_same_name_harms_neither():
    with paused("alpha=100 pause branches=20:100") as first:
        profiled(script("beta=100"))
        resume(first)
    profiles = [read(name, "--no-children") for name in files()]
    assert any(profile.cum("alpha") and profile.cum("branches") for profile in profiles)


def test_runs_that_start_at_once_under_one_name_are_all_kept():
    gate, opener = os.pipe()
    command = ["sh", "-c", 'read -r _; exec env "$@"', "sh"]
    command += [f"{name}={value}" for name, value in environment().items()]
    with contextlib.ExitStack() as stack:
        runs = [
            stack.enter_context(start(*command, *script("alpha=100"), stdin=gate)) for _ in range(4)
        ]
        os.close(gate)
        time.sleep(0.1)
        os.close(opener)
        assert [process.wait(60) for process in runs] == [0] * 4
    assert sorted(int(pprof.read(name).facts["pid"]) for name in files()) == sorted(
        p.pid for p in runs
    )


def test_the_live_file_may_be_deleted():
    with paused("alpha=100 pause branches=30:200", frequency=4000) as process:
        LIVE.unlink()
        resume(process)
    assert_times(read(), alpha=0.1, branches=0.2)


def test_sigkill_at_200_random_moments_leaves_every_file_readable():
    busy = "forever branches=24:1 end"
    steps = f"thread {busy} end forever branches=24:3 flush fork branches=24:2 end end"
    moments = random.Random(200)
    sampled = 0
    for attempt in range(200):
        folder = Path(str(attempt))
        folder.mkdir()
        with start(*script(steps), env=environment(frequency=10000), cwd=folder) as process:
            time.sleep(moments.uniform(0, 0.003 if attempt % 4 == 0 else 0.04))
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        if (folder / OUTPUT).exists() or (folder / LIVE).exists():
            sampled += bool(read(folder / OUTPUT).samples)
        for path in folder.glob("out.prof*"):
            if path.name.removeprefix("out.prof").strip("_0123456789") == "":
                assert path.stat().st_size == 0 or pprof.read(path).facts["end"] != "open"
    assert sampled > 20
