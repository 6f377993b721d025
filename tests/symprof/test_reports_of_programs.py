"""From a running program to a report, with nothing made up."""

import os
import re
import select
import shutil
import time

import pytest

from harness import LIBRARY, SYMPROF, compile_source, require_program, run, start, symprof
from harness.report_reading import MS, report

SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

char *volatile kept;

__attribute__((noinline)) void copy(clock_t end)
{
    while (clock() < end) {
        for (int i = 0; i < 20000; i++) {
            free(kept);
            kept = strdup("a text that is copied"); /* the caller */
        }
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    copy(MILLISECONDS * (CLOCKS_PER_SEC / 1000));
    puts("done");
    fflush(stdout);
    if (argc > 1)
        pause();
}
"""
CALLING_LINE = SOURCE[: SOURCE.index("the caller")].count("\n") + 1
PRELOAD = {"CPUPROFILE": "out.prof", "LD_PRELOAD": LIBRARY}


def build(milliseconds):
    return compile_source(SOURCE, flags=["-O2", "-g", f"-DMILLISECONDS={milliseconds}"], name="app")


def cum(result, name):
    return next(node["cum"] for node in result["nodes"] if node["name"] == name)


@pytest.fixture(scope="module")
def wrapped(tmp_path_factory):
    """A profile of the program behind a shell. The program has since been moved and renamed."""
    folder = tmp_path_factory.mktemp("wrapped")
    shutil.copy(build(600), folder / "app")
    run("sh", "-c", "./app; true", env=PRELOAD, cwd=folder)
    (folder / "app").rename(folder / "moved")
    return folder / "moved", folder / "out.prof"


def test_the_binary_argument_finds_its_process(wrapped):
    assert cum(report(*wrapped), "copy") == pytest.approx(600 * MS, rel=0.1)
    assert any("app, which was not found" in note for note in report(wrapped[1])["notes"])


def test_callers_of_malloc(wrapped):
    own_lines = symprof("--callers=malloc$", *wrapped).stdout.split("your own code")[1]
    assert re.match(rf":\n.*\n.*  copy \S*program.c:{CALLING_LINE}\n", own_lines)


def test_go_pprof_gets_the_same_total(wrapped, tmp_path):
    symprof("--proto", "-o", tmp_path / "named", *wrapped)
    (raw,) = wrapped[1].parent.glob("out.prof_*")
    for path in (raw, tmp_path / "named"):
        text = run(require_program("go"), "tool", "pprof", "-top", "-unit=ns", path).stdout
        assert f" of {report(path)['total']}ns total" in text
    assert " copy\n" in text


def test_a_rebuilt_program_is_compared_by_function(wrapped, tmp_path):
    symprof("--proto", "-o", tmp_path / "before", *wrapped)
    run(build(1200), env=PRELOAD, cwd=tmp_path)
    result = report("--diff_base", tmp_path / "before", tmp_path / "out.prof")
    assert cum(result, "copy") == pytest.approx(600 * MS, rel=0.2)


def test_a_process_that_runs_and_is_then_killed(tmp_path):
    with start(build(600), "wait", env=PRELOAD, cwd=tmp_path) as process:
        assert process.stdout.readline() == "done\n"
        running = report(tmp_path / "out.prof")
        process.kill()
        process.wait()
    killed = report(tmp_path / "out.prof")
    assert "still running" in running["notes"][0] and "did not end normally" in killed["notes"][0]
    assert cum(running, "copy") == cum(killed, "copy") == pytest.approx(600 * MS, rel=0.1)


def test_a_slow_merge_shows_progress_on_a_terminal(sample, tmp_path):
    os.mkfifo(tmp_path / "slow")
    screen, terminal = os.openpty()
    with start(SYMPROF, sample, tmp_path / "slow", stderr=terminal) as process:
        with open(tmp_path / "slow", "wb") as pipe:
            time.sleep(0.6)
            pipe.write(sample.read_bytes())
        assert "Total samples = 8s" in process.communicate()[0]
    assert select.select([screen], [], [], 10)[0]
    assert b"reading profile 2 of 2" in os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
