"""-p on a process that has the library in it, and --delay."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from harness import SYMPROF, pprof, start
from harness.attaching import attached, paused, require_perf, target
from harness.profiled import environment, refusing, under
from harness.recording import RECORD, milliseconds, record


def record_from_store(before, steps, *flags, program=None, **settings):
    """With perf events refused, to show that none is needed."""
    env = environment(**{"CPUPROFILE": "own.prof", "frequency": 250, **settings})
    with paused(f"{before} pause 1 {steps}", program, env=env) as running:
        if program:
            os.remove(program)
        filtered = [*refusing("perf_event_open"), SYMPROF]
        with attached(running.process.pid, *flags, symprof=filtered) as recording:
            running.go_on()
            profile = recording.stop() if steps.endswith("pause 1") else recording.finish()
    assert "from its store" in recording.messages and "250 Hz" in recording.messages
    return profile


@pytest.mark.parametrize("live_dir", [False, True])
@pytest.mark.parametrize("ending", ["pause 1", ""])
def test_takes_only_what_is_new_from_a_live_store(ending, live_dir, scratch):
    steps = f"later 300 child 300 {ending}"
    profile = record_from_store("burn 200", steps, live_dir=scratch if live_dir else None)
    assert profile.cum("burn") == 0 and profile.cum("later") == milliseconds(300)
    assert profile.cum("in_child") == milliseconds(300)


def test_takes_a_child_that_began_and_ended_with_the_process_between_two_readings(scratch):
    env = environment(CPUPROFILE="own.prof", live_dir=scratch)
    with paused("pause 1 child 300", env=env) as running:
        with attached(running.process.pid) as recording:
            recording.process.send_signal(signal.SIGSTOP)
            running.resume()
            running.process.wait()
            recording.process.send_signal(signal.SIGCONT)
            assert recording.finish().cum("in_child") == milliseconds(300)


def test_names_a_deleted_program():
    program = shutil.copy(target(), "./app")
    assert record_from_store("", "later 300 pause 1", program=program).cum("later") > 0


def test_takes_the_store_of_elapsed_time_for_wall():
    settings = dict(WALLPROFILE="wall.prof", WALLPROFILE_FREQUENCY=250, frequency=100)
    profile = record_from_store("", "doze 300 pause 1", "--wall", **settings)
    assert profile.period_type[0] == "wall" and profile.cum("doze") > 0.15e9


def test_a_store_of_another_kind_is_not_used():
    require_perf()
    with paused("pause 1 burn 200", env=environment(CPUPROFILE="own.prof", realtime=1)) as running:
        with attached(running.process.pid) as recording:
            running.go_on()
            assert recording.finish().period_type[0] == "cpu"
    assert "from its store" not in recording.messages


@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_delay_skips_the_start_of_a_command(flags):
    if flags:
        require_perf()
    command = [target(*flags), *"burn 100 pause 1 later 300".split()]
    with start(*RECORD, "--delay=1.5", *command, stdin=subprocess.PIPE) as process:
        started = time.monotonic()
        assert process.stdout.readline() == "paused\n"
        was_in_time = time.monotonic() - started < 1.4
        time.sleep(max(0, started + 2.5 - time.monotonic()))
        process.communicate("\n")
    profile = pprof.read("out.prof")
    assert profile.total(under("later", "main")) == milliseconds(300)
    assert profile.cum("burn") == 0 or not was_in_time


def test_a_command_that_ends_within_the_delay_leaves_nothing(scratch):
    result = record("--delay=100", "true")
    assert "ended within the 100 s of --delay" in result.stderr
    assert os.listdir() == [] and os.listdir(scratch) == []
