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


class TestParts:
    SMALL = {**EXACT_ALONE, "max_mb": 1, "max_stores": 64}

    @staticmethod
    def read():
        return read(HEAP_OUTPUT, "--prune_from=^churn$")

    def test_nothing_is_lost_and_blocks_keep_their_stacks(self):
        profiled(script(f"hold=5 scatter=300 churn={MANY} hold=5"), **self.SMALL)
        assert len(list(Path().glob("out.heap.prof.part*.live"))) > 3
        profile = self.read()
        assert not any(map(marked("[lost"), profile.samples))
        assert figures(profile, under("hold")) == blocks(10)
        assert figures(profile, under("scatter")) == blocks(300)
        assert figures(profile, under("churn")) == (MANY, 100 * MANY, 0, 0)

    def test_a_block_is_freed_and_the_peak_is_kept_in_a_later_part(self):
        profiled(script(f"scatter=300 release hold=5 churn={MANY} release"), **self.SMALL)
        profile = self.read()
        assert figures(profile, under("hold")) == (5, 500, 0, 0)
        assert profile.totals(under("scatter"))["peak_space"] == 30000
        assert profile.totals(under("take_steps"))["peak_space"] == 30000

    def test_threads_and_a_child_go_on_across_parts(self):
        threads = f"thread hold=7 churn={MANY // 4} end " * 4
        profiled(script(f"hold=5 {threads} join fork churn={MANY} end"), **self.SMALL)
        profile = self.read()
        assert figures(profile, under("hold")) == blocks(33)
        assert figures(profile, under("churn")) == (2 * MANY, 200 * MANY, 0, 0)

    def test_without_its_oldest_parts_only_allocations_are_missing(self):
        profiled(script(f"hold=5 churn={MANY}"), **{**self.SMALL, "max_stores": 2})
        assert figures(self.read(), under("hold")) == (0, 0, 5, 500)
        assert "Earlier samples" in symprof("--alloc_space", HEAP_OUTPUT).stdout
        assert "Earlier samples" not in symprof(HEAP_OUTPUT).stdout

    def test_a_store_that_is_mostly_in_use_stays(self):
        profiled(script(f"scatter={MANY}"), **self.SMALL)
        assert list(Path().glob("*.part*")) == []
        assert_whole(read(HEAP_OUTPUT), MANY, "[lost: store full]")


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
