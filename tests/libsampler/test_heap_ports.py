"""Heap profiles from each port of the library, read by this machine's symprof."""

import functools

import pytest

from harness import TESTS
from harness.heap_runs import C_SIZES, EXACT, HEAP_OUTPUT, KNOWN_BLOCKS, PVALLOC_SIZES
from harness.heap_runs import assert_known_blocks, fact_values, static_libraries
from harness.ports import AARCH64, I386, MUSL, OLD_GLIBC, Port
from harness.profiled import OUTPUT, read, seconds, under

pytestmark = pytest.mark.slow
# Those that fork or end threads in hard ways, and that every port can run.
HOSTS = "fork_in_handler fork_tree main_exits_first thread_cancel".split()
build_once = functools.cache(Port.build)


@pytest.fixture(params=[I386, AARCH64, MUSL, OLD_GLIBC], ids=lambda port: port.name)
def port(request):
    build_once(request.param)
    return request.param


def run_unharmed(port, program, **settings):
    result = port.run(program, CPUPROFILE=OUTPUT, **EXACT, **settings)
    assert (result.stdout, result.stderr) == ("ok\n", "")


def check_known_blocks(sizes=C_SIZES):
    assert_known_blocks(read(HEAP_OUTPUT), sizes)
    assert seconds(read(), under("in_main", "main")) == pytest.approx(0.1, abs=0.03)


def test_preloaded(port):
    flags, sizes = ([], C_SIZES) if port is MUSL else (["-DWITH_PVALLOC"], PVALLOC_SIZES)
    run_unharmed(port, port.compile(KNOWN_BLOCKS, *flags), LD_PRELOAD=port.heap_library)
    check_known_blocks(sizes)


def test_archive_in_a_dynamic_program(port):
    archive = port.folder / "libsampler/libsampler_heap.a"
    run_unharmed(port, port.compile(KNOWN_BLOCKS, libs=[archive, "-lz"]))
    check_known_blocks()


def test_fully_static_program(port):
    run_unharmed(port, port.compile(KNOWN_BLOCKS, "-static", libs=static_libraries(port.folder)))
    check_known_blocks()


@pytest.mark.parametrize("name", HOSTS)
def test_host(port, name):
    program = port.compile(TESTS / f"hosts/{name}.c", "-Wl,-z,now")
    run_unharmed(port, program, LD_PRELOAD=port.heap_library, HEAP_PROFILE_MMAP=1)
    assert read(HEAP_OUTPUT).samples and not fact_values("allocator_error")
