"""Short, seeded runs of the fuzz targets for unwind data and for live files."""

import re

from harness import ROOT, TESTS, compile_program, fuzz, run
from harness.paths import BASE_SOURCES

WALKER_PROGRAMS = TESTS / "libsampler/unwind/programs"


def unwind_data(*sources):
    """The bytes from the start of .eh_frame_hdr to the end of .eh_frame."""
    flags = ["-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}/libsampler"]
    library = compile_program(*sources, flags=flags)
    sections = run("readelf", "--sections", "--wide", library).stdout
    (start, _), (offset, size) = (
        [int(word, 16) for word in place]
        for place in re.findall(r"\.eh_frame(?:_hdr)? +\w+ +\w+ (\w+) (\w+)", sections)
    )
    end = offset + size
    return library.read_bytes()[start:end]


def test_unwind_data():
    seeds = [unwind_data(WALKER_PROGRAMS / f"{name}.c") for name in ("plugin", "workloads")]
    assert all(seed.startswith(b"\x01\x1b\x03\x3b") for seed in seeds)
    parsers = [f"libsampler/dwarf/{n}.c" for n in ("eh_frame", "cfi", "cfi_step", "expression")]
    fuzz("tests/fuzz/cfi.c", *parsers, *BASE_SOURCES, seeds=seeds, runs=30000)


def test_live_files():
    seeds = sorted(TESTS.glob("fixtures/*/*.live"))
    assert seeds
    formats = sorted(ROOT.glob("libsampler/format/*.c"))
    fuzz("tests/fuzz/live_file.c", *formats, *BASE_SOURCES, seeds=seeds, runs=10000, max_len=8192)
