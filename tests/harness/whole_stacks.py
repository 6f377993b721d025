"""Judges each profiler's stacks by one rule: a whole stack holds the program's entry point."""

import os
import re
import struct
from pathlib import Path
from typing import Iterable

from . import pprof, run

ENTRY_CODE_SIZE = 64
Frame = tuple[str, int]  # a file, and an offset in it
Stacks = list[tuple[int, list[Frame]]]  # each with its weight


def entry_offset(program: str) -> int:
    with open(program, "rb") as elf:
        head = elf.read(4096)
    entry, table = struct.unpack_from("=QQ", head, 24)
    size, count = struct.unpack_from("=HH", head, 54)
    segments = (struct.unpack_from("=IIQQQQ", head, table + i * size) for i in range(count))
    return next(
        entry - address + offset
        for kind, _, offset, address, _, length in segments
        if kind == 1 and address <= entry < address + length
    )


def whole_share(stacks: Stacks, program: str) -> float:
    path, entry = os.path.realpath(program), entry_offset(program)

    def is_whole(frames: Iterable[Frame]) -> bool:
        return any(file == path and 0 <= at - entry < ENTRY_CODE_SIZE for file, at in frames)

    whole = sum(weight for weight, frames in stacks if is_whole(frames))
    return whole / sum(weight for weight, _ in stacks)


def stacks_of(profile: pprof.Profile) -> Stacks:
    files = {mapping: os.path.realpath(mapping.path) for mapping in profile.mappings}

    def frames(sample: pprof.Sample) -> list[Frame]:
        mapped = [(at.mapping, at.address) for at in sample.stack if at.mapping]
        return [(files[part], address - part.start + part.offset) for part, address in mapped]

    return [(sample.value, frames(sample)) for sample in profile.samples]


def read_legacy(path: Path) -> pprof.Profile:
    """Reads gperftools' format, as written by a 64-bit process on this machine."""
    data = path.read_bytes()
    words = memoryview(data[: len(data) // 8 * 8]).cast("Q")
    assert [*words[:3], words[4]] == [0, 3, 0, 0], "not a legacy CPU profile"
    records, at = [], 5
    while list(words[at : at + 3]) != [0, 1, 0]:
        records.append((words[at], list(words[at + 2 : at + 2 + words[at + 1]])))
        at += 2 + words[at + 1]
    maps = re.findall(r"(\w+)-(\w+) ..x. (\w+) \S+ \d+ *(.*)", os.fsdecode(data[(at + 3) * 8 :]))
    profile = pprof.Profile(period=words[3] * 1000)
    profile.mappings = [pprof.Mapping(*(int(n, 16) for n in row[:3]), row[3]) for row in maps]
    for count, addresses in records:
        profile.add(addresses, count)
    return profile


def read_perf(path: Path) -> Stacks:
    text = run("perf", "script", "-i", path, "-F", "ip,dso", "--no-inline", "--max-stack=1024")
    chains = (re.findall(r"(\w+) \((.*)\)", chain) for chain in text.stdout.split("\n\n"))
    return [(1, [(file, int(at, 16)) for at, file in chain]) for chain in chains if chain]
