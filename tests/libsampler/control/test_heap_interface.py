"""gperftools' heap functions, variables and numbered dumps."""

import re
import signal
from pathlib import Path

import pytest

from harness import pprof, require_program, run, start
from harness.heap_figures import PROFILE, figures, heap_settings
from harness.paths import HEAP_LIBRARY
from harness.profiled import environment, files, profiled, program, read, resume


def script(steps):
    libs = [HEAP_LIBRARY, f"-Wl,-rpath,{HEAP_LIBRARY.parent}"]
    return [program(Path(__file__).parent / "programs/heap_script.c", libs=libs), *steps.split()]


def by_variable(steps, **settings):
    return profiled(script(steps), **heap_settings(LD_PRELOAD=None, **settings))


def by_api(steps, **settings):
    return by_variable(steps, HEAPPROFILE=None, **settings)


def totals(text):
    """Blocks and bytes in use, and allocated, from the first line."""
    first = re.match(r"heap profile: +(\d+): +(\d+) \[ *(\d+): +(\d+)\] @ heapprofile\n", text)
    return tuple(map(int, first.groups()))


def dumps():
    return {path.name: totals(path.read_text()) for path in sorted(Path().glob("*.heap"))}


def test_nothing_is_written_unless_asked_for():
    assert by_api("running=0 keep=10 dump=x print stop").stdout == ""
    assert files() == []


def test_only_blocks_between_start_and_stop_count():
    result = by_api(
        "keep=1 start=a free running=1 start=b keep=20 dump=x churn=300 stop running=0 keep=4000"
    )
    assert result.stderr == ""
    assert files() == ["a.0001.heap", "a.heap.prof"]
    assert dumps() == {"a.0001.heap": (1, 20, 1, 20)}
    assert figures(read("a.heap.prof")) == (2, 320, 1, 20, 320)


def test_numbering_goes_on_after_a_restart_and_the_counters_do_not():
    by_api("start=a keep=20 dump=x stop start=b free keep=5 dump=y keep=6")
    assert dumps() == {
        "a.0001.heap": (1, 20, 1, 20),
        "b.0002.heap": (1, 5, 1, 5),
        "b.0003.heap": (2, 11, 2, 11),
    }


def test_the_text_that_is_returned_is_a_profile():
    text = by_api("start=a keep=20 churn=300 print").stdout
    assert totals(text) == (1, 20, 2, 320)
    Path("returned").write_text(text)
    assert figures(read("returned"), "churn", "main") == (1, 300, 0, 0, 300)
    assert dumps() == {"a.0001.heap": (1, 20, 2, 320)}


def test_a_dump_keeps_its_reason_and_the_peak():
    by_api("start=a churn=300 keep=20 dump=after_loading stop")
    profile = read("a.0001.heap")
    assert figures(profile) == (2, 320, 1, 20, 300)
    assert "dump_reason=after_loading" in " ".join(profile.comments)


@pytest.mark.parametrize("reader", ["google-pprof", "go"])
def test_other_tools_read_a_dump(reader):
    by_variable("keep=3145728 churn=1048576")
    command = [require_program(reader), *(["tool", "pprof"] if reader == "go" else []), "--text"]
    for kind, size in ("inuse", 3), ("alloc", 4):
        text = run(*command, f"--{kind}_space", script("")[0], "h.0001.heap").stdout
        assert re.search(rf"Total: {size}.0 MB|of {size}MB total", text)
        assert re.search(r"^ +3(\.0|MB) .* keep$", text, re.M)


@pytest.mark.parametrize(
    "setting, steps, allocated",
    [
        ({"allocation_interval": 1000}, "churn=600 " * 5, [1200, 2400]),
        ({"deallocation_interval": 1000}, "keep=5000 churn=600 churn=600 churn=1", [6200]),
        (
            {"inuse_interval": 1000},
            "keep=600 keep=600 churn=900 churn=1100 churn=1100",
            [1200, 3200],
        ),
        ({"time_interval": 2}, "keep=1 keep=2 sleep=2100 keep=4", [1, 7]),
        ({"HEAPPROFILESIGNAL": 12}, "keep=1 raise=12 keep=2 raise=12", [1, 3]),
        ({}, f"churn={600 << 20} " * 2, [600 << 20]),
    ],
    ids=["allocated", "freed", "in use", "time", "signal", "default"],
)
def test_dumps_come_when_they_are_due(setting, steps, allocated):
    assert by_variable(steps, **setting).stderr == ""
    assert [each[3] for each in dumps().values()][:-1] == allocated


def test_at_the_default_intervals_a_busy_program_writes_few_dumps():
    by_variable(f"churn={1 << 30} " * 100)
    assert len(dumps()) == 16 + 1


def test_a_new_program_in_the_process_goes_on_with_the_numbers():
    by_variable(f"keep=10 dump=x exec={script('')[0]}")
    assert dumps() == {"h.0001.heap": (1, 10, 1, 10), "h.0002.heap": (0, 0, 0, 0)}


def test_dumps_can_be_turned_off():
    by_variable(f"keep={200 << 20}", dumps=0)
    assert files() == [PROFILE.name]


@pytest.mark.parametrize("cleanup, is_kept", [(None, False), (0, True)])
def test_only_old_dumps_of_the_same_prefix_are_removed(cleanup, is_kept):
    others = ["h", "h.0002.heap.bak", "h.notes.heap", "hh.0002.heap"]
    for name in ("h.0007.heap", *others):
        Path(name).write_text("mine")
    by_variable("", cleanup=cleanup)
    assert Path("h.0007.heap").exists() == is_kept
    assert [Path(name).read_text() for name in others] == ["mine"] * len(others)


def test_a_child_has_its_own_dumps():
    by_variable("keep=10 dump=x fork keep=5")
    (child,) = set(dumps()) - {"h.0001.heap", "h.0002.heap"}
    assert re.fullmatch(r"h_\d+\.0001\.heap", child)
    assert dumps()[child] == (2, 15, 1, 5)


@pytest.mark.parametrize(
    "settings, pattern",
    [
        ({"HEAPPROFILE_USE_PID": 1}, r"h_\d+\.0001\.heap"),
        ({"PMI_RANK": 3}, r"h\.rank-3\.0001\.heap"),
    ],
)
def test_the_pid_or_the_rank_is_in_the_name(settings, pattern):
    by_variable("keep=1", **settings)
    assert re.fullmatch(pattern, "".join(dumps()))


def test_counting_goes_on_after_an_exec_that_failed():
    by_variable("keep=10 fork exec=/nonexistent free keep=300")
    assert figures(read(PROFILE))[:4] == (3, 610, 2, 600)


def test_bytes_in_use_can_be_read_while_the_program_runs():
    settings = environment(**heap_settings())
    with start(*script("keep=5000 churn=100 pause"), env=settings, stdin=-1) as process:
        assert process.stdout.readline() == "paused\n"
        assert figures(read(PROFILE)) == (2, 5100, 1, 5000, 5100)
        resume(process)


def test_the_toggle_signal_leaves_the_heap_profile_running():
    number = int(signal.SIGUSR2)
    steps = f"keep=1 raise={number} keep=2 raise={number} keep=4"
    by_variable(steps, CPUPROFILE="c.prof", CPUPROFILESIGNAL=number)
    assert pprof.read("c.prof.0").facts["end"] == "normal"
    assert figures(read(PROFILE))[1] == 7


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"sample_bytes": "1k"}, "HEAP_PROFILE_SAMPLE_BYTES=1k is not a whole number"),
        ({"sample_bytes": 10**30}, "is too large; using 67108864"),
        ({"HEAPPROFILESIGNAL": 9}, "HEAPPROFILESIGNAL=9 is not the number of a signal"),
        ({"HEAPPROFILE": "missing/h"}, "missing/h.heap.prof: No such file or directory"),
    ],
)
def test_a_bad_setting_gets_one_line_and_the_program_runs(settings, words):
    assert words in by_variable("keep=1", **settings).complaint
