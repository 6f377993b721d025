"""Whatever the system refuses the heap library, the host runs on, and a loss is reported."""

import os
import shutil
from pathlib import Path

import pytest

from harness import mounts, require_program, symprof
from harness.heap_runs import DEFAULT_ALONE, EXACT, EXACT_BESIDE_CPU, HEAP_OUTPUT, figures
from harness.paths import HEAP_LIBRARY
from harness.pprof import marked
from harness.profiled import NOBODY, profiled, read, refusing, script, under
from harness.skips import root_only

EXACT_ALONE = {**DEFAULT_ALONE, **EXACT}
MANY = 60000  # stacks, which take some megabytes


def blocks(count):
    return (count, 100 * count) * 2


def assert_whole(profile, count, loss):
    """Every block of `scatter` is counted, and some only under the name of the loss."""
    assert figures(profile, marked(loss))[0] > 0
    assert (
        figures(profile, lambda s: under("scatter")(s) or marked(loss)(s))[:2] == blocks(count)[:2]
    )


def assert_only_our_messages(result):
    assert all(line.startswith("libsampler: ") for line in result.stderr.splitlines())


class TestFullStore:
    def test_it_is_named_and_the_totals_stay_whole(self):
        profiled(script(f"hold=5 scatter={MANY} hold=5"), **EXACT_ALONE, max_mb=1)
        profile = read(HEAP_OUTPUT)
        assert_whole(profile, MANY, "[lost: store full]")
        assert figures(profile, under("hold")) == blocks(10)
        assert figures(profile)[2:] == blocks(MANY + 10)[2:]
        assert "CPUPROFILE_MAX_MB" in symprof(HEAP_OUTPUT).stdout

    def test_blocks_without_a_stack_are_still_freed(self):
        profiled(script(f"scatter={MANY} release"), **EXACT_ALONE, max_mb=1)
        assert figures(read(HEAP_OUTPUT)) == (MANY, 100 * MANY, 0, 0)


class TestFullDisk:
    @pytest.fixture(autouse=True)
    def on_small_disk(self, private_mounts):
        os.chdir(mounts.memory(Path("disk"), mebibytes=2))

    def test_full_before_the_start(self):
        profiled(script("fill=junk"), LD_PRELOAD=None)
        result = profiled(script("hold=5 fork hold=5 end"), **EXACT_BESIDE_CPU)
        assert_only_our_messages(result)
        assert "out.heap.prof" in result.stderr and "No space left" in result.stderr

    @pytest.mark.parametrize("end", ["exit=0", "_exit=0", "raise=9"])
    def test_filling_up_during_the_run(self, end):
        steps = f"hold=5 fill=junk scatter={MANY} {end}"
        result = profiled(script(steps), check=False, **EXACT_ALONE)
        assert result.status == (-9 if end == "raise=9" else 0)
        assert_only_our_messages(result)
        profile = read(HEAP_OUTPUT)
        assert figures(profile, under("hold")) == blocks(5)
        assert_whole(profile, MANY, "[lost: disk full]")


@pytest.mark.parametrize("kibibytes", [0, 256, 2048, 8192])
def test_address_space_runs_out(kibibytes):
    # The host's own blocks fit in what it has freed.
    steps = f"hold={MANY} release limit={kibibytes} scatter={MANY}"
    result = profiled(script(steps), **EXACT_BESIDE_CPU, MALLOC_TRIM_THRESHOLD_=1 << 30)
    assert_only_our_messages(result)
    profile = read(HEAP_OUTPUT)
    assert figures(profile, under("hold"))[:2] == blocks(MANY)[:2]
    assert_whole(profile, MANY, "[lost: no memory]")


@pytest.mark.parametrize("mebibytes", [12, 20, 100])
def test_address_space_is_short_from_the_start(mebibytes):
    prefix = [require_program("prlimit"), f"--as={mebibytes << 20}"]
    result = profiled(script("hold=5 fork hold=5 end"), prefix, **EXACT_BESIDE_CPU)
    assert_only_our_messages(result)
    if "out.heap.prof" not in result.stderr:
        profile = read(HEAP_OUTPUT)
        assert figures(profile, lambda s: under("hold")(s) or marked("[lost")(s))[0] >= 10


def test_a_missing_folder():
    settings = {**EXACT_ALONE, "HEAPPROFILE": "missing/out"}
    result = profiled(script("hold=5 fork exec hold=5 end"), **settings)
    assert "missing/out" in result.complaint and "No such file" in result.complaint


def test_a_read_only_folder(ordinary_user):
    os.mkdir("locked", 0o555)
    ordinary_user.library = shutil.copy(HEAP_LIBRARY, ordinary_user.folder)
    result = ordinary_user.profiled(script("hold=5"), CPUPROFILE=None, HEAPPROFILE="locked/out")
    assert "locked/out" in result.complaint and "Permission denied" in result.complaint


@root_only
@pytest.mark.parametrize("end", ["exit=0", "raise=9"])
def test_privileges_are_dropped(end):
    steps = f"hold=5 setuid={NOBODY} scatter=20000 {end}"
    result = profiled(script(steps), check=False, **EXACT_BESIDE_CPU)
    assert result.status == (-9 if end == "raise=9" else 0)
    assert_only_our_messages(result)
    profile = read(HEAP_OUTPUT)
    assert figures(profile, under("hold")) == blocks(5)
    assert figures(profile, under("scatter")) == blocks(20000)


@pytest.mark.parametrize("call", ["shared_mmap", "fallocate", "flock", "process_vm_readv"])
def test_the_profile_is_written_although_a_call_is_refused(call):
    profiled(script("scatter=20000 fork hold=5 end"), refusing(call), **EXACT_BESIDE_CPU)
    profile = read(HEAP_OUTPUT)
    assert figures(profile, under("scatter")) == blocks(20000)
    assert figures(profile, under("hold")) == blocks(5)


@pytest.mark.parametrize("size", [0, 4096, 1 << 20])
def test_a_file_size_limit_does_not_kill_the_host(size):
    prefix = [require_program("prlimit"), f"--fsize={size}"]
    result = profiled(script(f"scatter={MANY}"), prefix, **EXACT_ALONE)
    assert_only_our_messages(result)
    if "out.heap.prof" not in result.stderr:
        assert figures(read(HEAP_OUTPUT)) == blocks(MANY)
