import gzip

import pytest

from harness import ROOT, fuzz, pprof, symprof
from harness.paths import BASE_SOURCES
from harness.made_up_files import MAPS, at, heap_dump, heap_process, legacy, process
from harness.made_up_timelines import timed_heap, timed_process

SOURCES = [
    "tests/fuzz/symprof_readers.c",
    *sorted(ROOT.glob("libsampler/format/*.c")),
    *BASE_SOURCES,
    *(f"tools/symprof/input/{name}.c" for name in ("folded", "gunzip", "protobuf", "readers")),
    *sorted(
        path
        for pattern in (
            "input/legacy*.c",
            "input/contention.c",
            "input/file.c",
            "input/heap_dump.c",
            "input/heap_rows.c",
            "input/heap_text.c",
            "input/jemalloc.c",
            "input/line_marks.c",
            "input/parsing.c",
            "input/perf_*.c",
            "input/pprof*.c",
            "input/source*.c",
            "input/stack_text.c",
            "input/titles.c",
            "symbols/clones.c",
            "symbols/demangle*.c",
            "symbols/jit_names.c",
            "symbols/lambda_numbers.c",
            "symbols/short_names.c",
            "util/*.c",
            "profile/*.c",
            "analysis/*.c",
        )
        for path in (ROOT / "tools/symprof").glob(pattern)
    ),
    *(f"tools/symprof/views/{name}.c" for name in ("header_and_notes", "graph/dot", "waits_json")),
    *(f"tools/symprof/views/text/{name}.c" for name in ("callers", "caller_place", "columns")),
    *(f"tools/symprof/views/text/{name}.c" for name in ("leaks", "table", "view_pattern")),
    *(f"tools/symprof/views/export/{name}.c" for name in ("callgrind", "collapsed", "json")),
    *(f"tools/symprof/views/export/{name}.c" for name in ("firefox", "firefox_tables", "lanes")),
    "tools/symprof/views/export/trace_events.c",
]
FOLDED = b"# comment\nmain;a b;c 12\r\nmain;[lost: store full] -3\n"
PERF_SCRIPTS = [
    b"a b 1/2 [003] 4.5: 600 cycles:u: \n\t            10f0 f+0x1 (inlined)\n"
    b"\t            10f0 g(int)+0x1 (/bin/app)\n  g.c:3\n\n",
    b"# header\n app 2 4.5:     250000 cpu-clock:  ffffffff81000010 read+0x2 ([kernel.kallsyms])\n",
]


def pprof_seeds(save):
    module = pprof.Mapping(0x1000, 0x2000, 0, "/bin/app", "ab12")
    profile = process(1, "work", root=1, end="open", child_cpu_ns=10**9, rate_limit="no perf")
    profile.add([at("f", "a/../f.h", 2, module, 0x1004, [("work", "w.c", 3)]), 0x9000], 3, tid=2)
    profile.add([at("f", "f.c"), "[truncated: no unwind data]"], 1, mode="kernel")
    path = save(profile.add_facts(rank=1, ranks=2, retitled="5 app: idle"))
    saved = symprof("--proto", "--diff_base", path, path, binary=True).stdout
    return [profile.encode(compress=False), gzip.decompress(saved)]


def timeline_seeds(save):
    events = [(1, "a;b", -0.001, 0.004), (2, "a", 0.004, 0.01, dict(wait="lock", continues=True))]
    time = timed_process(1, events, wall=True, root=1)
    time.timeline.dropped_until_us = 500
    heap = timed_heap(1, [(0, 8), (0.005, 64)], 0.02, root=1)
    both = symprof("--proto", save(time), save(heap), binary=True).stdout
    return [time.encode(compress=False), heap.encode(compress=False), gzip.decompress(both)]


def legacy_seeds(_):
    records = [(3, 0x400100, 0x70000101), (1, 0x71000000, 0x70000101, 0x400301)]
    return [
        *(legacy(records, word) for word in ("<I", ">Q")),
        legacy(records, text="build=/b\n400000-410000 $build/a (@10) ab\n"),
        legacy([(1, 3)], "<I", " 0x3 a.b (a.java:1)\n", version=1),
    ]


def stack_text_seeds(_):
    maps = f"\nMAPPED_LIBRARIES:\n{MAPS}"
    texts = [
        "heap profile: 2: 64 [3: 96] @ heap_v2/512\n2: 64 [3: 96] @ 0x400101 0x70000101\n" + maps,
        "heap profile: 1: 8 [2: 16] @ heap/2\n1: 8 [2: 16] @ 0x11\n#\t0x10\tmain.f+0x1\ta.go:3\n",
        "heap_v2/64\n t*: 1: 8 [0: 0]\n t0: 1: 8 [0: 0] a\n@ 0x400101\n t0: 1: 8 [0: 0]\n" + maps,
        "--- mutex:\ncycles/second=2000\nsampling period=5\n10 2 @ 0x400101\n" + maps,
        heap_dump(heap_process(1, dump=1).add(["grow"], 2, 64, 1, 32, 64, bytes=32)),
    ]
    return [text.encode() for text in texts]


SEEDS = {
    "stack text": stack_text_seeds,
    "pprof": pprof_seeds,
    "timeline": timeline_seeds,
    "legacy": legacy_seeds,
    "folded": lambda _: [FOLDED],
    "fractions": lambda _: [b"a;b 1.5\n 3\na 2.\nb 1e-3\n"],
    "perf": lambda _: PERF_SCRIPTS,
    "gzip": lambda _: [gzip.compress(FOLDED, mtime=0) * 2],
}


@pytest.mark.parametrize("reader", SEEDS)
def test_fuzz(save, reader):
    fuzz(
        *SOURCES,
        seeds=SEEDS[reader](save),
        runs=10000,
        max_len=2048,
        libs=["-liberty", "-lz", "-lm", "-lpcre2-8"],
    )
