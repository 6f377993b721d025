"""symprof record --heap, on a program whose allocations are known."""

import glob
import os
import signal
import subprocess

import pytest

from harness import BUILD, LIBRARY, SYMPROF, run, start, symprof
from harness.paths import HEAP_LIBRARY
from harness.recording import BLOCK, RECORD_HEAP, hoarder
from harness.report_reading import go_total, report, saved

EXACT = "--heap-sample=1"


def record(*arguments, **options):
    return run(*RECORD_HEAP, *arguments, **options)


def blocks(function, *arguments):
    """How many the function allocated, holds, and held at the peak."""
    totals = saved(*arguments or ["out.prof"]).totals(lambda sample: function in sample.names)
    return [totals[name] / BLOCK for name in ("alloc_space", "inuse_space", "peak_space")]


@pytest.mark.parametrize("options, time", [([], "cpu"), (["--wall"], "wall")])
def test_one_file_has_the_time_and_the_heap(options, time, scratch):
    steps = "keep", 30, "free", 20, "churn", 100, "burn", 100
    message = record(EXACT, *options, hoarder(), *steps).stderr
    assert os.listdir() == ["out.prof"] and not os.listdir(scratch)
    assert (blocks("keep"), blocks("churn")) == ([30, 10, 30], [100, 0, 0])

    profile = saved("out.prof")
    heap = ["alloc_objects", "alloc_space", "inuse_objects", "inuse_space", "peak_space"]
    assert list(profile.totals()) == ["samples", time, *heap]
    assert profile.totals(lambda sample: "burn" in sample.names)[time] > 0
    assert profile.default_type == "inuse_space"
    for name in time, "alloc_objects", "peak_space":
        assert go_total(name, "out.prof") == profile.totals()[name]

    assert "in 1 process\n" in message and "30MB at the peak" in message
    assert "100%  keep\n" in message
    commands = [line.split("#")[0].split() for line in message.splitlines() if "  # " in line]
    assert [command[1] for command in commands] == [
        "--peak",
        "--leaks",
        "--alloc_space",
        f"--{time}",
    ]
    for command in commands:
        assert ("burn" if time in command[1] else "keep") in symprof(*command[1:]).stdout


def test_a_tree_of_processes_counts_each_block_once():
    steps = "keep", 8, "fork", 2, "keep_more", 3, "wait", 0, "free", 5
    record(EXACT, "sh", "-c", '"$@"; "$@"; :', "sh", hoarder(), *steps)
    # Each run of the program: two children hold all 8, and each of the three allocates 3 more.
    assert blocks("keep") == [16, 16, 16]
    assert blocks("keep_more") == [18, 18, 18]


def test_a_program_that_ended_by_exec_holds_nothing():
    record(EXACT, hoarder(), "keep", 8, "exec", 0, "keep_more", 3)
    assert (blocks("keep"), blocks("keep_more")) == ([8, 0, 8], [3, 3, 3])


def test_a_killed_command_keeps_what_it_held():
    result = record(hoarder(), "keep", 12, "raise", int(signal.SIGKILL), check=False)
    assert result.returncode == 128 + signal.SIGKILL and blocks("keep") == [12, 12, 12]


def test_duration_ends_a_command_with_its_heap():
    with start(
        *RECORD_HEAP, "--duration=1", hoarder(), "keep", 4, "read", 0, stdin=subprocess.PIPE
    ) as recorder:
        assert recorder.wait(60) == 0
    assert blocks("keep") == [4, 4, 4]


def test_repeated_runs_stay_apart():
    record("--repeat=3", EXACT, hoarder(), "keep", 2, "fork", 1, "wait", 0)
    profile = saved("out.prof")
    for number in 1, 2, 3:
        totals = profile.totals(lambda s: s.labels["run"] == number and "keep" in s.names)
        assert totals["inuse_space"] == 2 * BLOCK


def test_each_rank_has_a_file():
    for rank in 0, 1:
        record(hoarder(), "keep", rank + 1, env={"PMI_RANK": rank, "PMI_SIZE": 2})
    assert sorted(os.listdir()) == ["out.prof.rank-0", "out.prof.rank-1"]
    assert blocks("keep") == [3, 3, 3] and blocks("keep", "--tagfocus=rank=1", "out.prof")[0] == 2


def test_a_recording_can_be_read_while_it_runs():
    command = hoarder(), "keep", 4, "fork", 1, "keep_more", 1, "say", 0, "read", 0, "wait", 0
    with start(*RECORD_HEAP, *command, stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline(), recorder.stdout.readline()
        assert (blocks("keep"), blocks("keep_more")) == ([4, 4, 4], [2, 2, 2])
        assert blocks("keep_more", "--no-children", "out.prof") == [1, 1, 1]
        recorder.stdin.close()
        assert recorder.wait(60) == 0


@pytest.mark.parametrize("size, interval", [("4096", 4096), ("64k", 65536), ("64MiB", 64 << 20)])
def test_the_interval_is_passed_on(size, interval):
    record(f"--heap-sample={size}", hoarder(), "keep", 1)
    assert any(f"\theap_interval={interval}\t" in c for c in saved("out.prof").comments)


@pytest.mark.parametrize("size", ["0", "-1", "", "1.5k", "65M", "4x", "9" * 20])
def test_a_bad_interval_runs_nothing(size):
    result = record(f"--heap-sample={size}", "touch", "ran", check=False)
    assert result.returncode == 2 and f"not '{size}'" in result.stderr and not os.listdir()


@pytest.mark.parametrize("options, expected", [([], 0), (["--heap-mmap"], 16)])
def test_mappings_count_when_asked_for(options, expected):
    record(EXACT, *options, hoarder(), "map", 16)
    assert blocks("map") == [expected] * 3


def test_the_library_comes_before_the_user_s_allocator():
    preloaded = f"libjemalloc.so.2 {LIBRARY}"
    script = 'echo "$LD_PRELOAD"; exec "$0" keep 5'
    # A symprof with sanitizers could not itself run on jemalloc.
    command = [BUILD / "tools/symprof/symprof", "record", "--heap", "sh", "-c", script, hoarder()]
    result = run(*command, env={"LD_PRELOAD": preloaded})
    first, second = result.stdout.strip().split(":")
    assert os.path.samefile(first, HEAP_LIBRARY) and second == "libjemalloc.so.2"
    assert blocks("keep") == [5, 5, 5] and "jemalloc" in " ".join(report("out.prof")["header"])


def test_the_user_s_heap_settings_write_no_other_files():
    settings = {"HEAPPROFILE": "mine", "HEAP_PROFILE_INUSE_INTERVAL": 1, "HEAPPROFILESIGNAL": 12}
    assert "ignores HEAPPROFILESIGNAL" in record(hoarder(), "keep", 2, env=settings).stderr
    assert os.listdir() == ["out.prof"] and blocks("keep") == [2, 2, 2]


def test_a_library_without_the_heap_profiler_is_refused():
    result = run(SYMPROF, "record", "--heap", f"--library={LIBRARY}", "touch", "ran", check=False)
    assert result.returncode == 1 and "no heap profiler" in result.stderr and not os.listdir()


def test_a_heap_profile_and_a_cpu_profile_of_one_run():
    settings = {"LD_PRELOAD": HEAP_LIBRARY, "HEAPPROFILE": "app", "CPUPROFILE": "time.prof"}
    run(hoarder(), "keep", 3, "fork", 1, "burn", 50, "wait", 0, env=settings)
    assert blocks("keep", "app") == blocks("keep", "time.prof", "app") == [3, 3, 3]
    symprof("--proto", "-o", "child.prof", *glob.glob("app.heap.prof_*"))
    assert blocks("keep", "--no-children", "app", "child.prof") == [3, 3, 3]
    assert blocks("keep", "app.0001.heap") == [3, 3, 3]
    assert symprof("--cpu", "app", "time.prof").stdout == symprof("time.prof").stdout
