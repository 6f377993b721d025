"""Where the sources and the build are."""

import os
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
SHARED_PROGRAMS = TESTS / "harness/programs"
BUILD = Path(os.environ.get("SAMPLER_BUILD", ROOT / "build")).resolve()
LIBRARY = BUILD / "libsampler/.libs/libsampler.so"
STATIC_LIBRARY = BUILD / "libsampler/libsampler.a"
HEAP_LIBRARY = BUILD / "libsampler/.libs/libsampler_heap.so"
INCLUDE = ROOT / "libsampler/include"
# For tests that compile a part of the library with a sanitizer.
BASE_SOURCES = [
    *sorted(ROOT.glob("libsampler/base/arch/*.c")),
    *(ROOT / f"libsampler/base/{n}.c" for n in ("buffer", "files", "memory", "proc", "reader")),
]

# symprof and the unit tests may come from a second build, such as one with sanitizers.
TOOLS_BUILD = Path(os.environ.get("SAMPLER_TOOLS_BUILD", BUILD)).resolve()
SYMPROF = TOOLS_BUILD / "tools/symprof/symprof"
SANITIZED = TOOLS_BUILD != BUILD


def public_profiles() -> Path:
    """Returns the folder of google/pprof's test profiles, or skips the test."""
    folder = ROOT.parent / "shared/public-profiles"
    if not folder.is_dir():
        pytest.skip("no ../shared/public-profiles beside the checkout")
    return folder
