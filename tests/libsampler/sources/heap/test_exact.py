"""While every block is recorded, programs with known allocations get the true figures."""

import mmap
import re
import signal
from pathlib import Path

import pytest

from harness import compile_source, pprof, require_program, run
from harness.heap_figures import ALLOCATORS, PROFILE, figures, heap_profile, heap_settings
from harness.paths import HEAP_LIBRARY
from harness.profiled import FLAGS, in_module, profiled, program, read, under

PROGRAMS = Path(__file__).parent / "programs"
every_allocator = pytest.mark.parametrize("allocator", ALLOCATORS)
OPERATORS = ("by_new", "by_array_new", "by_aligned_new", "by_aligned_array_new")
PLUGIN_HOST = """#include <dlfcn.h>
    int main(int c, char **v) { return ((int (*)(int))dlsym(dlopen(v[1], 2), "run"))(1); }"""


def case(*words):
    return [program(PROGRAMS / "allocations.c"), *words]


def operators(*flags):
    return program(PROGRAMS / "operators.cc", "-std=gnu++17", *flags)


@every_allocator
def test_each_c_function_counts_its_block_once(allocator):
    profile = heap_profile(case("entry_points"), allocator)
    for name in re.findall(r"^THROUGH\((\w+)", (PROGRAMS / "allocations.c").read_text(), re.M):
        assert figures(profile, f"by_{name}", "main")[:4] == (3, 3 * 4096, 1, 4096), name
    assert profile.total(in_module("libsampler"), 0) == 0
    assert profile.total(pprof.marked("["), 0) == 0
    assert (ALLOCATORS[allocator] or "libc.so") in pprof.read(PROFILE).facts["allocator"]


@every_allocator
def test_each_operator_counts_its_block_once(allocator):
    # This mimalloc is built as C, and aborts where it should throw.
    profile = heap_profile(
        [operators(), int(allocator != "mimalloc")],
        allocator,
        TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD=2**63 - 1,
    )
    for name in OPERATORS:
        assert figures(profile, name)[:4] == (4, 4 * 512, 1, 512), name


def test_operators_serve_a_plugin_of_a_c_program():
    profile = heap_profile([compile_source(PLUGIN_HOST), operators("-shared", "-fPIC")])
    for name in OPERATORS:
        assert figures(profile, name)[:4] == (4, 4 * 512, 1, 512), name


OWN_OPERATORS = """#include <cstdlib>
    static int balance;
    void *operator new(std::size_t size) { return balance++, (char *)malloc(size + 16) + 16; }
    void operator delete(void *block) noexcept { balance--, free((char *)block - 16); }
    extern "C" int run(int) {
        int *volatile one = new int, was = balance;
        return delete one, was != 1 || balance;
    }
    int main() { return run(0); }"""


def test_a_plugin_of_a_c_program_keeps_its_own_operators():
    plugin = compile_source(OWN_OPERATORS, "own.cc", flags=["-O2", "-shared", "-fPIC"])
    assert (
        heap_profile([compile_source(PLUGIN_HOST), plugin]).totals(lambda s: "run" in s.names)[
            "alloc_space"
        ]
        == 20
    )


def test_a_program_that_links_our_sized_delete_keeps_its_own_basic_one():
    libs = [HEAP_LIBRARY, f"-Wl,-rpath,{HEAP_LIBRARY.parent}"]
    main = compile_source(OWN_OPERATORS, "own.cc", flags=["-O2", "-static-libstdc++"], libs=libs)
    assert figures(heap_profile([main]))[:4] == (1, 20, 0, 0)


@pytest.mark.parametrize("allocator", ["glibc", "jemalloc"])
def test_jemalloc_s_functions_work_on_any_allocator(allocator):
    assert figures(heap_profile(case("mallocx"), allocator), "by_mallocx")[:4] == (5, 5000, 1, 4000)


@every_allocator
def test_realloc_ends_a_block_and_a_failure_changes_nothing(allocator):
    quiet = {"TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD": 2**63 - 1}
    profile = heap_profile(case("resizing"), allocator, **quiet)
    assert figures(profile, "first_block")[:4] == (1, 100, 0, 0)
    assert figures(profile, "grow") == (3, 150104, 1, 50000, 100000)
    assert figures(profile, "fail") == (0, 0, 0, 0, 0)
    assert figures(profile, "empty_blocks") == (5, 0, 5, 0, 0)


@pytest.mark.parametrize("name, status", [("peak", 0), ("killed_after_peak", -signal.SIGKILL)])
def test_the_peak_is_each_stack_s_bytes_when_the_total_was_highest(name, status):
    profile = heap_profile(case(name), status=status)
    assert figures(profile, "throughout") == (1, 1000, 1, 1000, 1000)
    assert figures(profile, "before_peak") == (1, 3000000, 0, 0, 0)
    assert figures(profile, "at_peak") == (4, 4000000, 1, 1000000, 4000000)
    assert figures(profile, "after_peak") == (1, 2000000, 1, 2000000, 0)
    assert {s.labels["bytes"] for s in profile.samples if under("at_peak")(s)} == {1000000}


@every_allocator
@pytest.mark.parametrize("name, status", [("trading", 0), ("killed_after_trading", -9)])
def test_threads_that_free_each_other_s_blocks(name, status, allocator):
    profile = heap_profile(case(name, 200000), allocator, status, sample_bytes=1)
    assert figures(profile, "produce")[:4] == (200000, 200000 * 200, 0, 0)
    assert figures(profile, "stretch")[:4] == (20000, 20000 * 3000, 0, 0)
    assert figures(profile, "leak")[:4] == (200000, 200000 * 24, 200000, 200000 * 24)
    assert len({sample.labels["tid"] for sample in profile.samples if under("leak")(sample)}) == 4


def test_a_small_program_is_exact_by_default():
    profile = heap_profile(case("trading", 40000))
    assert figures(profile, "produce")[:2] == (40000, 40000 * 200)
    assert pprof.read(PROFILE).facts["heap_interval"] == "1"
    assert not any("heap_interval" in sample.labels for sample in profile.samples)


def test_many_sizes_share_few_counters_whose_labels_are_near():
    samples = list(filter(under("every_size"), heap_profile(case("every_size")).samples))
    assert len(samples) < 60
    assert sum(sample.values[1] for sample in samples) == sum(range(10001))
    for sample in samples:
        assert 1 <= sample.values[1] / sample.values[0] / sample.labels["bytes"] <= 1.25


def test_on_a_tiny_stack_in_a_handler_and_after_the_thread_s_record_is_gone():
    profile = heap_profile(case("odd_places"), allocation_interval=1)
    assert figures(profile, "in_coroutine")[:2] == (1, 111)
    assert figures(profile, "in_handler", "main")[:2] == (1, 222)
    assert figures(profile, "in_late_destructor")[:2] == (4, 4 * 333)


def test_other_libraries_constructors_and_destructors_are_seen():
    source = """#include <stdlib.h>
        static void *volatile block;
        __attribute__((constructor)) void set_up(void) { setenv("A", "", 1); block = malloc(77); }
        __attribute__((destructor)) void tear_down(void) { free(block); }"""
    library = compile_source(source, name="libearly.so", flags=[*FLAGS, "-shared", "-fPIC"])
    main = """#include <stdlib.h>
        int main(void) { return !getenv("A") || !getenv("HEAPPROFILE_RUN"); }"""
    profile = heap_profile([compile_source(main, libs=["-Wl,--no-as-needed", library])])
    assert tuple(profile.totals(lambda s: s.leaf == "set_up").values()) == (1, 77, 0, 0, 77)


@pytest.mark.parametrize("allocator", ["glibc", "jemalloc"])
def test_mappings_are_counted_on_request_but_not_the_allocator_s_own(allocator):
    page = mmap.PAGESIZE
    assert figures(heap_profile(case("mappings"), allocator), "map") == (0, 0, 0, 0, 0)
    profile = heap_profile(case("mappings"), allocator, mmap=1)
    assert figures(profile, "map")[:4] == (3, 154 * page, 2, 80 * page)
    assert figures(profile, "remap")[:4] == (1, 400 * page, 1, 400 * page)
    assert figures(profile, "throughout")[:2] == (1, 64 << 20)
    assert {s.labels["heap_kind"] for s in profile.samples if under("map")(s)} == {"mapping"}


def test_mappings_alone_show_what_the_allocator_takes():
    profile = heap_profile(case("mappings"), "jemalloc", only_mmap=1)
    assert figures(profile, "throughout")[1] >= 64 << 20
    assert {sample.labels["heap_kind"] for sample in profile.samples} == {"mapping"}


def test_the_program_s_labels_and_thread_names_are_kept():
    source = """#include <sampler.h>
        #include <pthread.h>
        #include <stdlib.h>
        void *volatile kept;
        int main(void) {
            const char *const kinds[] = {"read", "write", "read"};
            pthread_setname_np(pthread_self(), "server");
            for (volatile int i = 0; i < 3; i++)
                ProfilerSetLabel("request", kinds[i]), kept = malloc(100);
        }"""
    flags = [*FLAGS, "-D_GNU_SOURCE"]
    profile = heap_profile([compile_source(source, flags=flags, link_sampler=True)])
    found = {(s.labels["thread"], s.labels["request"]): s.values[1] for s in profile.samples}
    assert found == {("server", "read"): 200, ("server", "write"): 100}


def test_rust():
    Path("main.rs").write_text(
        """#[inline(never)] fn build_table() -> Vec<u64> { std::hint::black_box(vec![1; 5000]) }
        fn main() { std::mem::forget(build_table()); drop(build_table()); }"""
    )
    run(require_program("rustc"), "-O", "-g", "main.rs")
    totals = heap_profile(["./main"]).totals(lambda s: any("build_table" in n for n in s.names))
    assert tuple(totals.values()) == (2, 80000, 1, 40000, 80000)


def test_sqlite3_s_totals_are_valgrind_s():
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"
    table = f"CREATE TABLE t AS {rows} SELECT i, hex(i * i) AS h FROM n"
    query = f"{table}; SELECT max(h) FROM t GROUP BY i % 7"
    command = [require_program("sqlite3"), ":memory:", query]
    log = run(require_program("valgrind"), "--run-libc-freeres=no", *command).stderr.replace(
        ",", ""
    )
    allocated = re.search(r"total heap usage: (\d+) allocs \d+ frees (\d+) bytes", log).groups()
    in_use = re.search(r"in use at exit: (\d+) bytes in (\d+) blocks", log).groups()[::-1]
    assert figures(heap_profile(command, sample_bytes=1))[:4] == (*map(int, allocated + in_use),)


OWN_MALLOC = """#include <string.h>
    static char pool[1 << 20], *next = pool;
    void *malloc(size_t size) { return (next += size + 15 & -16) - (size + 15 & -16); }
    void free(void *block) {}
    void *calloc(size_t count, size_t size) { return malloc(count * size); }
    void *realloc(void *old, size_t size) { return memcpy(malloc(size), old, old ? size : 0); }
    int main(void) { return !strdup("x"); }"""


def test_an_allocator_in_the_program_is_reported():
    heap_profile([compile_source(OWN_MALLOC, flags=["-fno-builtin"])])
    assert "its own malloc built in" in pprof.read(PROFILE).facts["allocator_error"]


def test_an_allocator_that_comes_first_is_reported():
    settings = heap_settings("jemalloc")
    settings["LD_PRELOAD"] = " ".join(reversed(settings["LD_PRELOAD"].split()))
    profiled(case("peak"), **settings)
    assert "put libsampler_heap first" in pprof.read(PROFILE).facts["allocator_error"]
    assert read(PROFILE).samples == []


def test_a_deeply_bound_plugin_is_reported():
    source = """#define _GNU_SOURCE
        #include <dlfcn.h>
        int main(void) { return !dlopen("libm.so.6", RTLD_NOW | RTLD_DEEPBIND); }"""
    heap_profile([compile_source(source)])
    assert "RTLD_DEEPBIND" in pprof.read(PROFILE).facts["allocator_error"]


def test_the_resident_size_is_recorded_also_before_a_kill():
    script = "import os; kept = [b'x' * 2**20 for _ in range(100)]; os.kill(os.getpid(), 9)"
    profile = heap_profile([require_program("/usr/bin/python3"), "-c", script], status=-9)
    assert profile.totals()["inuse_space"] >= 100 << 20
    resident = re.search(r"\bresident=(\d+)", "\t".join(profile.comments))[1]
    assert int(resident) >= 90 << 20


@pytest.mark.parametrize("flag", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_a_recognized_stack_is_never_another_one(flag):
    profile = heap_profile([program(PROGRAMS / "random_paths.c", flag), 100000], sample_bytes=1)
    assert profile.total(index=0) == 100000
    assert max(len(sample.stack) for sample in profile.samples) > 200
    for sample in profile.samples:
        checksum = 0
        for name in reversed(sample.names):
            if name.startswith("shape_"):
                checksum = (checksum * 7 + int(name[-1]) + 1) % 1009
        assert sample.values[1] == sample.values[0] * (checksum + 1), sample.names
