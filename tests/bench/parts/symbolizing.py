"""symprof --text --lines beside google-pprof, on large binaries with DWARF."""

import os
import random
import struct
from pathlib import Path

import pytest
from harness import SYMPROF, require_program
from harness.binaries import Binary, system_library

from ..measuring import compare, table, times

ADDRESSES = 10_000
STACKS = 5_000
DEPTH = 10


def write_legacy_profile(binary: Binary, path: Path) -> None:
    """google-pprof reads no other format."""
    addresses = [binary.bias + address for address in binary.random_addresses(ADDRESSES)]
    chooser = random.Random(1)
    words = [0, 3, 0, 4000, 0]
    for _ in range(STACKS):
        leaf, *callers = chooser.sample(addresses, DEPTH)
        words += [1, DEPTH, leaf, *(caller + 1 for caller in callers)]
    words += [0, 1, 0]
    code = binary.mapping
    maps = f"{code.start:08x}-{code.limit:08x} r-xp {code.offset:08x} 00:00 1 {code.path}\n"
    path.write_bytes(struct.pack(f"<{len(words)}Q", *words) + os.fsencode(maps))


def measure(rounds: int) -> None:
    """SAMPLER_BENCH_BINARIES lists other binaries to use, with colons between them."""
    peer = require_program("google-pprof")
    chosen = os.environ.get("SAMPLER_BENCH_BINARIES")
    paths = map(Path, chosen.split(":")) if chosen else [system_library("libtsan.so")]
    rows = []
    for path in paths:
        if not path.exists():
            pytest.skip(f"{path} is not installed")
        write_legacy_profile(Binary(path), Path("lines.prof"))
        arguments = ["--text", "--lines", path, "lines.prof"]
        usage = compare({"ours": [SYMPROF, *arguments], "peer": [peer, *arguments]}, rounds)
        ours, theirs = usage["ours"].seconds, usage["peer"].seconds
        rows.append([path.name, f"{ours:.3f} s", f"{theirs:.2f} s", times(theirs / ours)])
    title = f"--text --lines on {ADDRESSES:,} addresses"
    table(title, ["Binary", "symprof", "google-pprof", "Faster by"], rows)
