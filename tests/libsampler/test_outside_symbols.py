"""What runs in a signal handler, or in the watcher, may call next to nothing outside itself."""

import collections

import pytest

from harness import BUILD, LIBRARY, ROOT, compile_source, run
from harness.ports import AARCH64, I386, MUSL

# For the sampling handler and the watcher, and so for all of the sources.
ALLOWED = {
    "_dl_find_object",  # made for unwinders: no lock, no allocation
    "__errno_location",
    "strerrordesc_np",  # a look-up in a table
    # The compiler's own additions. The library brings its own memcpy and memset.
    "_GLOBAL_OFFSET_TABLE_",
    "__stack_chk_fail",
    "__stack_chk_fail_local",
    "__stack_chk_guard",
    "memcpy",
    "memset",
    # The linker's marks around our own code.
    *(f"__{end}_sampler_{path}_path" for end in ("start", "stop") for path in ("sample", "miss")),
}
# For the handler of CPUPROFILESIGNAL, which also starts, stops and writes profiles.
ALLOWED_IN_TOGGLE = {
    *("memmove", "strlen"),  # async-signal-safe in POSIX
    *("deflateInit2_", "deflate"),  # with an allocator of ours
    "program_invocation_short_name",
    "pthread_setcancelstate",  # beside the handler's way to the control lock, and not on it
}
IN_PORTS = {
    I386: {"__divdi3", "__moddi3", "__udivdi3", "__umoddi3", "__udivmoddi4", "__divmoddi4"},
    AARCH64: set(),
    # musl gives every thread its storage beforehand, and its strerror only reads a table.
    MUSL: {"__tls_get_addr", "strerror"},
}
SAMPLING_ROOTS = {"sampling_handler", "host_signal_handle_stand_in", "cpu_source", "wall_source"}
# These run at load, in the API's callers or in wrappers, and never in a handler of ours.
NOT_SIGNAL_SAFE = {
    *(f"base/{name}.c" for name in ("environment", "next", "own_strings")),
    *(f"modules/{name}.c" for name in ("frame_index", "imports", "layout")),
    "unwind/libunwind_load.c",
    *(f"signals/{name}.c" for name in ("actions", "handover")),
    *(f"threads/{name}.c" for name in ("altstack", "life")),
    "output/run.c",
    *(
        f"control/{name}.c"
        for name in ("api", "labels", "library", "preload", "settings", "signal_choice")
    ),
    *(f"control/heap/{name}.c" for name in ("api", "life", "settings")),
}
ARCHIVE = "libsampler/.libs/libsigsafe.a"
HEAP_ARCHIVE = "libsampler/.libs/libheapsafe.a"
HEAP_ROOTS = {"heap_source", "countdown_decide", "heap_record_block", "heap_release_block"}


def forbidden(*files, roots=None):
    """The outside symbols of the objects that a linker would take for `roots`, or of all."""
    definers, needs = {}, collections.defaultdict(set)
    listing = run("nm", "--print-file-name", "--portability", "--extern-only", *files).stdout
    for line in listing.splitlines():
        member, symbol, kind = line.replace(": ", " ").split()[:3]
        if kind in "Uw":
            needs[member].add(symbol)
        else:
            definers[symbol] = member
    assert not roots or roots <= definers.keys()
    reached = set()
    waiting = set(roots or definers)
    while waiting:
        symbol = waiting.pop()
        reached.add(symbol)
        waiting |= needs[definers.get(symbol)] - reached
    return reached - definers.keys() - ALLOWED


def test_nothing_but_the_allowlist():
    assert forbidden(BUILD / ARCHIVE, roots=SAMPLING_ROOTS) == set()


def test_starting_and_stopping_by_signal_adds_little():
    assert forbidden(BUILD / ARCHIVE, roots={"toggle_on_signal"}) <= ALLOWED_IN_TOGGLE
    assert forbidden(BUILD / ARCHIVE) <= ALLOWED_IN_TOGGLE


def test_what_runs_inside_malloc_is_held_to_the_same():
    assert forbidden(BUILD / ARCHIVE, BUILD / HEAP_ARCHIVE, roots=HEAP_ROOTS) == set()
    assert forbidden(BUILD / ARCHIVE, BUILD / HEAP_ARCHIVE) <= ALLOWED_IN_TOGGLE


@pytest.mark.slow
@pytest.mark.parametrize("port", IN_PORTS, ids=lambda port: port.name)
def test_nothing_but_the_allowlist_in_ports(port):
    port.build()
    assert forbidden(port.folder / ARCHIVE, roots=SAMPLING_ROOTS) <= IN_PORTS[port]
    everything = forbidden(port.folder / ARCHIVE, port.folder / HEAP_ARCHIVE)
    assert everything <= IN_PORTS[port] | ALLOWED_IN_TOGGLE


def test_the_host_cannot_replace_the_copying_functions():
    imports = run("nm", "--dynamic", "--undefined-only", "--format=just-symbols", LIBRARY).stdout
    assert {name.split("@")[0] for name in imports.split()} & {"memcpy", "memset"} == set()


def test_every_source_file_is_checked():
    members = [m for a in (ARCHIVE, HEAP_ARCHIVE) for m in run("ar", "t", BUILD / a).stdout.split()]
    sources = [path.relative_to(ROOT / "libsampler") for path in ROOT.glob("libsampler/**/*.c")]
    checked = [s for s in sources if s.parts[0] != "interpose" and str(s) not in NOT_SIGNAL_SAFE]
    assert sorted(name.split("-")[-1] for name in members) == sorted(f"{s.stem}.o" for s in checked)


def test_a_malloc_would_be_caught():
    source = "#include <stdlib.h>\nvoid *careless(void) { return malloc(8); }\n"
    careless = compile_source(source, flags=["-c"])
    assert forbidden(BUILD / ARCHIVE, careless, roots={"careless"}) == {"malloc"}
