"""symprof record --repeat."""

import os
import re
import signal

import pytest

from harness import pprof, run, start, symprof
from harness.pseudo_terminal import in_terminal
from harness.recording import FOREVER, RECORD, burner, milliseconds, record
from harness.report_reading import report

# Takes other steps in its third run.
THIRD_DIFFERS = 'echo >>count; [ $(wc -l <count) = 3 ] && exec "$0" "$@"; exec "$0" burn 60'


def burned_by_run(source="out.prof"):
    profile = pprof.read(source)
    runs = sorted({sample.labels["run"] for sample in profile.samples})
    assert runs == list(range(1, len(runs) + 1))
    return [profile.total(lambda s: s.labels["run"] == n and "burn" in s.names) for n in runs]


def test_one_file_holds_every_run(scratch):
    result = record("--repeat=3", burner(), "burn", 100, "say", "hello")
    assert result.stdout == "hello\n" * 3 and result.stderr.count("wrote out.prof") == 1
    assert "from 3 runs of" in result.stderr
    assert burned_by_run() == [milliseconds(100)] * 3
    assert (os.listdir(), os.listdir(scratch)) == (["out.prof"], [])


def test_repeated_recordings_are_compared_as_runs():
    for name, ms in ("old", 100), ("new", 300):
        record("--repeat=4", "-o", name, burner(), "burn", ms)
    result = report("--diff_base=old", "new")
    assert (result["noise"], result["selected"]) == ("runs", milliseconds(200))
    assert (
        symprof("--runs", "--fail-above=5", "--diff_base=old", "new", check=False).returncode == 3
    )
    symprof("--fail-above=5", "--diff_base=new", "old")


def test_each_run_starts_as_the_first(tmp_path):
    def ignore_and_block():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    command = ["env", "--list-signal-handling", "true"]
    expected = run(*command, preexec_fn=ignore_and_block).stderr
    told = record("--repeat=2", *command, preexec_fn=ignore_and_block).stderr
    assert told.startswith(2 * expected + "symprof: ")

    (tmp_path / "input").write_text("text\n")
    with open(tmp_path / "input") as text:
        shown = record("--repeat=2", "sh", "-c", "cat; echo $LD_PRELOAD", stdin=text).stdout.split()
    assert shown[0] == "text" and shown[:2] == shown[2:]


def test_a_command_may_fail_alike_in_each_run():
    assert record("--repeat=2", burner(), "burn", 60, "exit", 7, check=False).returncode == 7
    assert len(burned_by_run()) == 2


@pytest.mark.parametrize("ending, status", [(["exit", 7], 7), (["raise", 9], 137)])
def test_a_run_that_ends_otherwise_is_kept_apart(ending, status):
    steps = ["later", 60, *ending]
    result = record("--repeat=5", "sh", "-c", THIRD_DIFFERS, burner(), *steps, check=False)
    assert result.returncode == status and "from 2 of 5 runs" in result.stderr
    assert burned_by_run() == [milliseconds(60)] * 2
    assert "later" in symprof(re.search(r"To see it: symprof (\S+)", result.stderr)[1]).stdout


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 125), (signal.SIGKILL, -9)])
def test_a_signal_ends_the_series_and_earlier_runs_are_safe(number, status):
    steps = ["catch", 15, "say", "ready", "later", FOREVER, "exit", 0]
    with start(*RECORD, "--repeat=5", "sh", "-c", THIRD_DIFFERS, burner(), *steps) as process:
        process.stdout.readline()
        (os.killpg if number == signal.SIGKILL else os.kill)(process.pid, number)
        assert process.wait(60) == status
    assert len(burned_by_run()) == 2


def test_ctrl_c_ends_the_series():
    steps = ["burn", 60, "say", "ready", "later", FOREVER]
    with in_terminal(*RECORD, "--repeat=5", burner(), *steps) as terminal:
        terminal.read_until(b"ready")
        terminal.type(b"\x03")
        terminal.read_until(b"Next: ")
        assert terminal.process.wait(60) == -signal.SIGINT
    assert len(burned_by_run()) == 1


def test_a_pipe_is_written_once():
    output = record("--repeat=2", "-o", "/dev/stdout", burner(), "burn", 60, binary=True).stdout
    assert burned_by_run(output) == [milliseconds(60)] * 2


@pytest.mark.parametrize("count", ["0", "-1", "2.5", "1001", ""])
def test_bad_counts(count):
    result = record(f"--repeat={count}", "true", check=False)
    assert result.returncode == 2 and "--repeat needs a whole number" in result.stderr
