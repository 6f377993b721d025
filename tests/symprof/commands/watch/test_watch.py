"""symprof --watch, on a terminal and in a pipe."""

import contextlib
import signal
import subprocess

import pytest

from harness import LIBRARY, SYMPROF, pprof, start, symprof
from harness.paths import HEAP_LIBRARY
from harness.pseudo_terminal import COLUMNS, ROWS, in_terminal
from harness.recording import FOREVER, RECORD, RECORD_HEAP, burner, hoarder

PROFILED = {"LD_PRELOAD": LIBRARY, "CPUPROFILE": "out.prof"}
CLEAR, LEAVE_SCREEN = b"\x1b[H\x1b[J", b"\x1b[?1049l"


def cum_now_and_in_all(table):
    rows = (line.split(None, 5) for line in table.splitlines() if "%" in line[:9])
    return {row[5]: (float(row[1][:-1]), float(row[4][:-1])) for row in rows}


@pytest.mark.parametrize("prefix, env", [([], PROFILED), (RECORD, {})], ids=["preloaded", "record"])
def test_follows_a_program_to_its_end(prefix, env):
    steps = ["burn", 300, "say", "ready", "read", 1, "later", 300, "say", "done", "read", 1]
    with start(*prefix, burner(), *steps, env=env, stdin=subprocess.PIPE) as program:
        program.stdout.readline()
        with start(SYMPROF, "--watch", "out.prof") as watcher:
            assert watcher.stdout.readline().startswith("1 running.")
            print(file=program.stdin, flush=True)
            program.stdout.readline()
            output = ""
            while "later" not in output:
                output += watcher.stdout.readline() or pytest.fail("no more tables")
            program.stdin.close()
            output += watcher.stdout.read()
            assert watcher.wait(60) == 0
    tables = [cum_now_and_in_all(table) for table in output.split(" running. ")]
    assert tables[0]["burn"][0] > 85
    second_phase = next(table for table in tables if "later" in table)
    assert second_phase["burn"][0] == 0 and second_phase["burn"][1] > 35
    assert second_phase["later"][0] > 85
    assert tables[-1]["later"][1] == pytest.approx(50, abs=10)
    assert "The program is not running." in output and "\x1b" not in output


@pytest.mark.parametrize("key", [b"q", b"\x03"])
def test_fits_the_terminal_and_gives_it_back(key):
    with start(burner(), "burn", 100, "say", "ready", "burn", FOREVER, env=PROFILED) as program:
        program.stdout.readline()
        with in_terminal(SYMPROF, "--watch", "out.prof") as terminal:
            terminal.read_until(CLEAR)
            lines = terminal.read_until(CLEAR).splitlines()
            assert b"spend" in lines[2] and not terminal.echoes()
            assert len(lines) < ROWS and max(map(len, lines)) <= COLUMNS
            terminal.type(b"c")
            terminal.read_until(b"c: by flat")
            terminal.type(key)
            terminal.read_until(LEAVE_SCREEN)
            assert terminal.process.wait(60) == 0 and terminal.echoes()
        assert program.poll() is None


def read_table(watcher, function):
    """Returns the heading, if one is passed, and the words of the next row of a function."""
    heading = None
    for line in watcher.stdout:
        if " running. " in line:
            heading = line
        elif line.split()[-1:] == [function]:
            return heading, line.split()
    pytest.fail("no more tables")


@pytest.mark.parametrize(
    "prefix, env, name",
    [
        ([], {"LD_PRELOAD": HEAP_LIBRARY, "HEAPPROFILE": "app"}, "app"),
        (RECORD_HEAP, {}, "out.prof"),
    ],
    ids=["preloaded", "record"],
)
def test_the_heap_s_levels_change_and_its_totals_grow(prefix, env, name):
    steps = "keep 10 say 0 read 0 free 10 keep_more 2 churn 30 say 0 read 0".split()
    types = "--inuse_space", "--peak", "--alloc_space"
    with contextlib.ExitStack() as stack:
        program = stack.enter_context(
            start(*prefix, hoarder(), *steps, env=env, stdin=subprocess.PIPE)
        )
        program.stdout.readline()
        watchers = [stack.enter_context(start(SYMPROF, "--watch", flag, name)) for flag in types]
        for watcher in watchers:
            heading, row = read_table(watcher, "keep")
            assert heading.startswith("1 running. 10MB of") and row[-4] == "10MB"
            watcher.send_signal(signal.SIGSTOP)
        print(file=program.stdin, flush=True)
        program.stdout.readline()
        for watcher in watchers:
            watcher.send_signal(signal.SIGCONT)

        in_use, peak, allocated = watchers
        heading, row = read_table(in_use, "keep_more")
        assert "2MB of inuse_space, -8MB in the last" in heading and row[:3] == [
            "+2MB",
            "+2MB",
            "2MB",
        ]
        assert read_table(in_use, "keep")[1][:3] == ["-10MB", "-10MB", "0"]
        heading, row = read_table(peak, "keep")
        assert "10MB of peak_space, 0 in the last" in heading and row[:3] == ["0", "0", "10MB"]
        heading, row = read_table(allocated, "churn")
        assert "42MB of alloc_space so far, 32MB in the last" in heading and row[0] == "93.75%"
        program.stdin.close()
        assert [watcher.wait(60) for watcher in watchers] == [0, 0, 0]


def test_finished_profile_is_shown_once_and_names_stay_text(tmp_path):
    path = pprof.Profile().add(["\x1b[2Jwipe\udcff"], 5).write(tmp_path / "old.prof")
    output = symprof("--watch", path).stdout
    assert output.count("flat now") == 1 and "\\x1b[2Jwipe\\xff" in output


def test_missing_profile():
    result = symprof("--watch", "absent.prof", check=False)
    assert result.returncode == 1 and "absent.prof: No such file" in result.stderr
