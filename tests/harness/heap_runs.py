"""Settings for runs with the heap library, and the right profile of programs/known_blocks.c."""

from pathlib import Path

from . import pprof
from .commands import run
from .paths import BUILD, HEAP_LIBRARY, SHARED_PROGRAMS
from .pprof import marked
from .profiled import in_module, under

HEAP_OUTPUT = Path("out.heap.prof")
EXACT = {"HEAPPROFILE": "out", "HEAP_PROFILE_SAMPLE_BYTES": 1}
# For `profiled`, which adds the CPU profile unless that is unset.
EXACT_BESIDE_CPU = {"LD_PRELOAD": HEAP_LIBRARY, **EXACT}
DEFAULT_ALONE = {"LD_PRELOAD": HEAP_LIBRARY, "HEAPPROFILE": "out", "CPUPROFILE": None}

KNOWN_BLOCKS = SHARED_PROGRAMS / "known_blocks.c"
C_SIZES = {
    "malloc": 100,
    "calloc": 200,
    "realloc": 300,
    "reallocarray": 400,
    "posix_memalign": 500,
    "aligned_alloc": 640,
    "memalign": 700,
    "valloc": 800,
    "strdup": 9,
}
PVALLOC_SIZES = {**C_SIZES, "pvalloc": 900}
CXX_SIZES = {**C_SIZES, "new": 1000, "new_array": 1100, "new_aligned": 1280}


def static_libraries(build=BUILD):
    """Returns what a fully static program is linked with."""
    flags = run("make", "-s", "--eval=flags: ; @echo $(HEAP_WRAP_FLAGS)", "flags", cwd=build).stdout
    return [build / "libsampler/libsampler_heap_fully_static.a", *flags.split(), "-lz"]


def figures(profile, keep=lambda _: True):
    """Returns the blocks and bytes that were allocated, and those that are in use."""
    totals = profile.totals(keep)
    return tuple(totals[f"{a}_{b}"] for a in ("alloc", "inuse") for b in ("objects", "space"))


def fact_values(key):
    """What the processes that wrote a heap profile say; symprof drops facts when it joins them."""
    paths = [path for path in Path().glob(f"{HEAP_OUTPUT}*") if path.suffix != ".live"]
    return {pprof.read(path).facts.get(key) for path in paths if path.stat().st_size} - {None}


def assert_known_blocks(profile, sizes=C_SIZES):
    """For the profile of the whole run."""
    for callers in (["in_main", "main"], ["in_thread"], ["in_child", "main"]):
        found = {
            name: figures(
                profile,
                lambda s: under(f"by_{name}", "use_entries", *callers)(s)
                and "to_resize" not in s.names,
            )
            for name in sizes
        }
        assert found == {name: (3, 3 * size, 2, 2 * size) for name, size in sizes.items()}, callers
        assert figures(profile, under("to_resize", *callers)) == (6, 60, 0, 0), callers
    assert figures(profile, under("in_vain"))[2:] == (0, 0)
    assert not any(map(marked("[lost"), profile.samples))
    assert not any(map(marked("[truncated"), filter(under("use_entries"), profile.samples)))
    assert not any(map(in_module("libsampler"), profile.samples))
    assert {s.leaf for s in profile.samples if "by_malloc" in s.names} == {"by_malloc"}
