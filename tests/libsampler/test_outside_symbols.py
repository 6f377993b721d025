"""What runs in the signal handler may call next to nothing outside itself."""

import pytest

from harness import BUILD, ROOT, compile_source, run
from harness.ports import AARCH64, I386, MUSL

ALLOWED = {
    "_dl_find_object",  # made for unwinders: no lock, no allocation
    "__errno_location",
    # The compiler's own additions.
    "_GLOBAL_OFFSET_TABLE_",
    "__stack_chk_fail",
    "__stack_chk_fail_local",
    "__stack_chk_guard",
    "memcpy",
    "memset",
    # The linker's marks around our own code.
    *(f"__{end}_sampler_{path}_path" for end in ("start", "stop") for path in ("sample", "miss")),
}
ARCHIVE = "libsampler/.libs/libsigsafe.a"


def symbols(option, files):
    return set(run("nm", "--format=just-symbols", "--extern-only", option, *files).stdout.split())


def forbidden(*files):
    return symbols("--undefined-only", files) - symbols("--defined-only", files) - ALLOWED


def test_nothing_but_the_allowlist():
    assert forbidden(BUILD / ARCHIVE) == set()


@pytest.mark.slow
@pytest.mark.parametrize("port", [I386, AARCH64, MUSL], ids=lambda port: port.name)
def test_nothing_but_the_allowlist_in_ports(port):
    port.build()
    # musl gives every thread its storage beforehand, so there this neither locks nor allocates.
    assert forbidden(port.folder / ARCHIVE) == ({"__tls_get_addr"} if port is MUSL else set())


def test_every_source_file_is_checked():
    members = run("ar", "t", BUILD / ARCHIVE).stdout.split()
    sources = [*ROOT.glob("libsampler/sigsafe/*.c"), *ROOT.glob("libsampler/arch/*.c")]
    assert sorted(name.split("-")[-1] for name in members) == sorted(f"{s.stem}.o" for s in sources)


def test_a_malloc_would_be_caught():
    source = "#include <stdlib.h>\nvoid *careless(void) { return malloc(8); }\n"
    assert forbidden(BUILD / ARCHIVE, compile_source(source, flags=["-c"])) == {"malloc"}
