"""The allocator's own frames are left off heap samples."""

import pytest

from harness import pprof, symprof
from harness.made_up_files import at, heap_process, process
from harness.made_up_heaps import add_blocks, service, with_cpu
from harness.report_reading import notes, stacks


@pytest.mark.parametrize(
    "inner",
    [
        "malloc",
        "operator new[];operator new;__libc_malloc;_int_malloc",
        "calloc;imalloc;imalloc_body;je_prof_tctx_create;prof_backtrace_impl",
        "tc_newarray;tcmalloc::allocate_full_cpp_throw_oom;DoSampledAllocation",
        "mi_zalloc;_mi_malloc_generic",
        "alloc::alloc::exchange_malloc;__rust_alloc;__rdl_alloc",
        "<alloc::alloc::Global as core::alloc::Allocator>::allocate",
        "__rustc::__rdl_realloc",
        "posix_memalign.part.0",
    ],
)
def test_entries_go_with_all_that_they_call(save, inner):
    profile = add_blocks(heap_process(7), f"main;f;{inner}", 10, 1, 1)
    assert stacks(save(add_blocks(profile, "main;f", 10, 2, 2))) == {"main;f": 30}


@pytest.mark.parametrize("leaf", ["xmalloc", "mi_open", "tc_newfilter", "Pool::malloc", "strdup"])
def test_other_functions_stay(save, leaf):
    assert stacks(save(add_blocks(heap_process(7), f"main;{leaf}", 10, 1, 1))) == {
        f"main;{leaf}": 10
    }


def test_a_stripped_allocator_goes_only_from_the_leaf_end(save):
    profile = heap_process(7)
    library = pprof.Mapping(0x1000, 0x2000, path="/gone/libjemalloc.so.2")
    profile.mappings.append(library)
    add_blocks(
        profile, [0x1010, 0x1020, "f", at("start", mapping=library, address=0x1030)], 8, 1, 1
    )
    add_blocks(profile, "malloc;imalloc", 4, 1, 1)
    assert stacks(save(profile)) == {"start;f": 8, "malloc": 4}


def test_inlined_shims_go_in_a_saved_profile_too_but_not_from_cpu_samples(save, tmp_path):
    stack = [
        at("alloc::alloc::alloc", "alloc.rs", 9, inlined_into=[("app::f", "app.rs", 3)]),
        "main",
    ]
    heap = add_blocks(heap_process(7), stack, 10, 1, 1)
    path = save(with_cpu(heap, process(7, run="cd34").add(stack, 200)))
    symprof("--proto", "-o", tmp_path / "saved", path)
    saved = {tuple(s.names): s.values[0] for s in pprof.read(tmp_path / "saved").samples}
    assert saved == {("app::f", "main"): 0, ("alloc::alloc::alloc", "app::f", "main"): 200}


def test_callers_of_malloc_end_in_the_users_code(save):
    vector = "/usr/include/c++/12/vector"
    library = [
        "operator new",
        at("std::allocator::allocate", vector, 1),
        at("std::grow", vector, 2),
    ]
    profile = add_blocks(heap_process(7), [*library, at("f", "a.cc", 7), "main"], 900, 1, 1)
    path = save(add_blocks(profile, [at("g", "a.cc", 20), at("main", "a.cc", 30)], 100, 1, 1))
    paths, lines = symprof("--callers=malloc", path).stdout.split("Calling lines in your own code:")
    assert "<- std::grow" in paths and "main" not in paths + lines
    assert [line.split()[::3] for line in lines.splitlines()[2:]] == [["900B", "f"], ["100B", "g"]]
    assert "--callers=malloc" in notes(path)[0]
    assert (
        "--callers=malloc stands" in symprof("--callers=new", save(service()), check=False).stderr
    )
