"""The text heap profiles of gperftools, jemalloc and Go, and the contention format."""

import math
import re

import pytest

from harness import compile_source, require_program, run, symprof
from harness.made_up_files import MAPS, heap_dump, heap_process
from harness.report_reading import go_total, refusal, report, saved

TAIL = f"\nMAPPED_LIBRARIES:\n{MAPS}"
ROWS = "     3:      300 [    10:     1000] @ 0x400101 0x70000101\n0: 0 [2: 8192] @ 0x400201\n"
JEMALLOC = """heap_v2/1024
  t*: 3: 3072 [0: 0]
  t0: 1: 1024 [0: 0] main thread
  t7: 2: 2048 [0: 0]
@ 0x400101 0x70000101
  t*: 3: 3072 [0: 0]
  t0: 1: 1024 [0: 0]
  t7: 2: 2048 [0: 0]
@ 0x400201
  t*: 1: 65536 [0: 0]
"""
CONTENTION = """--- contentionz 1 ---
cycles/second = 2000000000
sampling period = 100
ms since reset = 1500
discarded samples = 0
  4000       3 @ 0x400101 0x70000101
   600       1 @ 0x400201
--- Memory map: ---
"""
GO = """heap profile: 1: 4096 [3: 12288] @ heap/2
1: 4096 [3: 12288] @ 0x40a001 0x4b1011 0x4b2021 0x460001
#\t0x4b1010\tmain.(*T).grow+0x30\t/my src/t.go:12
#\t0x4b2020\tmain.main+0x20\t\t/my src/main.go:5


# runtime.MemStats
# Alloc = 4096
"""


def heap_text(kind, totals="3: 300 [12: 9192]", rows=ROWS):
    return f"heap profile: {totals} @ {kind}\n{rows}{TAIL}"


def scaled(count, size, interval):
    chance = 1 - math.exp(-size / count / interval)
    return [round(count / chance), round(size / chance)]


def samples(path):
    return [([f.address for f in s.stack], s.values, s.labels) for s in saved(path).samples]


def test_exact_rows_have_go_s_types_and_return_addresses(save):
    path = save(heap_text("heapprofile"))
    profile = saved(path)
    assert list(profile.totals()) == "alloc_objects alloc_space inuse_objects inuse_space".split()
    assert report(path)["total"] == 300
    assert samples(path) == [
        ([0x400100, 0x70000100], [10, 1000, 3, 300], {"bytes": 100}),
        ([0x400200], [2, 8192, 0, 0], {"bytes": 4096}),
    ]
    assert [frame.mapping.path for frame in profile.samples[0].stack] == [
        "/gone/my app",
        "/gone/libc.so.6",
    ]


@pytest.mark.parametrize("kind", ["heap_v2/512", "heapz_v2/512", "heap/1024"])
def test_sampled_rows_are_scaled(save, kind):
    assert [sample[1:] for sample in samples(save(heap_text(kind)))] == [
        (scaled(10, 1000, 512) + scaled(3, 300, 512), {"bytes": 100, "heap_interval": 512}),
        (scaled(2, 8192, 512) + [0, 0], {"bytes": 4096, "heap_interval": 512}),
    ]


@pytest.mark.parametrize(
    "kind, brackets, prefix",
    [
        ("heap_v2/1", "3: 300", "inuse"),
        ("heap_v2/1", "0: 0", "inuse"),
        ("growth", "3: 300", "alloc"),
        ("fragmentationz", "0: 0", "inuse"),
    ],
)
def test_a_file_gets_only_the_types_that_it_measures(save, kind, brackets, prefix):
    counts = f"3: 300 [{brackets}]"
    path = save(heap_text(kind, counts, f"{counts} @ 0x400101\n"))
    assert saved(path).totals() == {f"{prefix}_objects": 3, f"{prefix}_space": 300}


def test_jemalloc_s_threads_become_labels(save):
    labels = {"bytes": 1024, "heap_interval": 1024}
    assert samples(save(JEMALLOC + TAIL)) == [
        ([0x400100, 0x70000100], scaled(1, 1024, 1024), {**labels, "thread": "main thread"}),
        ([0x400100, 0x70000100], scaled(2, 2048, 1024), {**labels, "thread": "t7"}),
        ([0x400200], [1, 65536], {**labels, "bytes": 65536}),
    ]


def test_contention_is_scaled_by_the_period_and_the_clock(save):
    path = save(CONTENTION + MAPS)
    assert samples(path) == [
        ([0x400100, 0x70000100], [300, 200_000], {}),
        ([0x400200], [100, 30_000], {}),
    ]
    assert saved(path).duration_nanos == 1_500_000_000
    assert saved(path).totals() == {name: go_total(name, path) for name in ("contentions", "delay")}


def test_cycles_of_unknown_length_are_not_called_time(save):
    profile = saved(save("--- contention:\n4000 3 @ 0x400101\n"))
    assert (profile.sample_types[1], profile.total()) == (("delay", "cycles"), 4000)


def test_go_s_text_needs_no_binary(save):
    (sample,) = saved(save(GO)).samples
    assert sample.values == [3, 12288, 1, 4096]
    assert [(f.lines[0].function, f.lines[0].file, f.lines[0].line) for f in sample.stack] == [
        ("main.(*T).grow", "/my src/t.go", 12),
        ("main.main", "/my src/main.go", 5),
    ]


@pytest.mark.parametrize("text", [heap_text("heap_v2/512"), JEMALLOC + TAIL, CONTENTION + MAPS, GO])
def test_text_that_went_through_windows(save, text):
    assert samples(save("\ufeff" + text.replace("\n", "\r\n"))) == samples(save(text))


@pytest.mark.parametrize("depths, cut", [((31, 32), [False, True]), ((32, 33), [False, False])])
def test_a_stack_at_the_writer_s_limit_is_marked(save, depths, cut):
    rows = "".join(f"1: 8 [1: 8] @{' 0x400101' * depth}\n" for depth in depths)
    profile = saved(save(heap_text("heapprofile", "2: 16 [2: 16]", rows)))
    assert ["[truncated: too deep]" in sample.names for sample in profile.samples] == cut


@pytest.mark.parametrize(
    "text, remark",
    [
        (heap_text("heapprofile", "9: 900 [12: 9192]"), "they hold 300 of the 900 bytes"),
        (heap_text("heapprofile").removesuffix(TAIL), "lists no modules"),
        ("%warn\n%warn no data\n" + heap_text("heap_v2/0"), "TCMALLOC_SAMPLE_PARAMETER"),
    ],
)
def test_what_a_file_lacks_is_said(save, text, remark):
    result = report(save(text))
    assert result["total"] == 300 and remark in " ".join(result["header"])


DAMAGED = {
    'line 1: "heap profile:" must be followed': "heap profile: 3 300\n",
    "line 1: 'heap_v3/8' is no known kind": heap_text("heap_v3/8"),
    "line 1: 'heap_v2/8k' is no known kind": heap_text("heap_v2/8k"),
    "line 4: a row of a heap profile": heap_text("heapprofile", rows=ROWS + "1: 8 @ 0x1\n"),
    "line 2: a row of a heap profile": heap_text("heap", rows=f"1: {10**20} [0: 0] @ 0x1\n"),
    "line 2: '0x40zz' is not an address": heap_text("heap", rows="1: 8 [1: 8] @ 0x40zz\n"),
    "line 2: 0 blocks cannot hold 8 bytes": heap_text("heap/64", rows="0: 8 [1: 8] @ 0x1\n"),
    "cut short, inside line 3": heap_text("heapprofile").removesuffix("201\n" + TAIL),
    "limit of 100000 frames": heap_text("heap", rows=f"1: 8 [1: 8] @{' 0x1' * 100001}\n"),
    "line 1: heap_v2/ must be followed": "heap_v2/\n",
    "line 2: the totals": "heap_v2/8\n@ 0x1\n",
    "line 11: a line of a jemalloc profile": JEMALLOC + "  t0: 1\n",
    'line 2: "format = java" is not a setting': "--- contentionz 1 ---\nformat = java\n",
    'line 2: "sampling period" must be a whole': "--- mutex:\nsampling period=-1\n",
    "line 2: a row of a contention profile": "--- mutex:\n12 @ 0x1\n",
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_damaged_files_are_refused(save, cause):
    path = save(DAMAGED[cause])
    message = refusal(path)
    assert f"{path}: " in message and cause in message


@pytest.mark.parametrize("name", ["f", "fu", "fun"])
def test_a_dump_is_read_by_its_embedded_profile(save, name):
    profile = heap_process(7, dump=1, end="flushed").add([name], 2, 64, 1, 32, 48, pid=7)
    (sample,) = saved(save(heap_dump(profile).replace("\n", "\r\n"))).samples
    assert (sample.names, sample.values) == ([name], [2, 64, 1, 32, 48])


def test_a_dump_that_is_cut_short_is_read_by_its_text(save):
    result = report(save(heap_dump(heap_process(7).add(["f"], 2, 64, 1, 32, 48))[:-30]))
    assert result["total"] == 8 and "Only the dump's text was read" in " ".join(result["header"])


ALLOCATING = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string>
#include <gperftools/malloc_extension.h>

void *volatile sink;

extern "C" __attribute__((noipa)) void keep()
{
    for (int i = 0; i < 4000; i++)
        sink = malloc(8192);
}

extern "C" __attribute__((noipa)) void churn()
{
    for (int i = 0; i < 5000; i++)
        free(sink = malloc(1024));
}

int main()
{
    keep();
    churn();
#ifdef SAMPLE
    std::string text;
    MallocExtension::instance()->GetHeapSample(&text);
    fputs(text.c_str(), stdout);
#endif
}
"""


def under(function):
    return lambda sample: function in sample.names


def test_gperftools_own_files(tmp_path):
    program = compile_source(ALLOCATING, "a.cc", flags=["-g", "-DSAMPLE"], libs=["-ltcmalloc"])
    run(program, env={"HEAPPROFILE": tmp_path / "exact"})
    exact = saved(tmp_path / "exact.0001.heap")
    assert list(exact.totals(under("keep")).values()) == [4000, 4000 * 8192] * 2
    assert list(exact.totals(under("churn")).values()) == [5000, 5120_000, 0, 0]

    path = tmp_path / "sampled"
    path.write_text(run(program, env={"TCMALLOC_SAMPLE_PARAMETER": "65536"}).stdout)
    # pprof rounds each row down.
    rows = path.read_text().count(" @ 0x")
    assert rows and 0 <= saved(path).total() - go_total("space", path) <= rows


def test_jemalloc_s_own_file(tmp_path):
    program = compile_source(ALLOCATING, "a.cc", flags=["-g"])
    settings = f"prof:true,prof_final:true,prof_accum:true,prof_prefix:{tmp_path}/je"
    run(
        program,
        env={"LD_PRELOAD": "libjemalloc.so.2", "MALLOC_CONF": f"{settings},lg_prof_sample:0"},
    )
    (path,) = tmp_path.glob("je.*.heap")
    assert list(saved(path).totals(under("keep")).values()) == [4000, 4000 * 8192] * 2
    assert list(saved(path).totals(under("churn")).values()) == [5000, 5120_000, 0, 0]


GO_PROGRAM = """package main

import ("os"; "runtime"; "runtime/pprof")

var kept [][]byte

//go:noinline
func keep() { kept[0] = make([]byte, 1<<20) }

func main() {
    runtime.MemProfileRate = 1
    runtime.GOMAXPROCS(1)
    kept = make([][]byte, 1<<20) // uses up the countdown that began at the old rate
    keep()
    keep()
    runtime.GC()
    runtime.GC()
    pprof.Lookup("heap").WriteTo(os.Stdout, 1)
}
"""


def test_go_s_own_text(save):
    path = save(run(require_program("go"), "run", save(GO_PROGRAM, "keep.go")).stdout)
    assert list(saved(path).totals(under("main.keep")).values()) == [2, 2 << 20, 1, 1 << 20]
    assert re.search(r"1MB .* main\.keep .*keep\.go:8\n", symprof("--lines", path).stdout)
