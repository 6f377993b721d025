"""Made-up profiles over real binaries, whose right names are known beforehand."""

import random
import re
from functools import cached_property
from pathlib import Path
from typing import Any, Iterable, Optional

from . import pprof
from .commands import require_program, run, symprof


class Binary:
    """An ELF file as the library would record it. Addresses are the file's own."""

    def __init__(self, path: Path, page: int = 4096, base: int = 0x56550000):
        self.path = Path(path)
        headers = self._readelf("-hlnS")
        segments = re.findall(r"LOAD +(\S+) (\S+) \S+ \S+ (\S+) R.E", headers)
        offset, start, _ = (int(number, 16) for number in segments[0])
        end = int(segments[-1][1], 16) + int(segments[-1][2], 16)
        build_id = re.search(r"Build ID: (\w+)", headers)
        self.build_id = build_id[1] if build_id else ""
        self.bias = base if re.search(r"Type: +DYN", headers) else 0
        self.mapping = pprof.Mapping(
            self.bias + (start & -page),
            self.bias + (end + page - 1 & -page),
            offset & -page,
            str(path),
            self.build_id,
        )
        self.sections = {
            name: range(int(address, 16), int(address, 16) + int(size, 16))
            for name, address, size in re.findall(r"\] (\S+) +\w+ +(\w+) \w+ (\w+) ", headers)[1:]
            if re.fullmatch("[0-9a-f]+", address)
        }

    def _readelf(self, options: str) -> str:
        return run(require_program("readelf"), "-W", options, self.path).stdout

    @cached_property
    def functions(self) -> list[tuple[str, range]]:
        """Every symbol that may be code, with its extent."""
        row = r"(?m)^ *\d+: (\w+) +(\w+) (?:FUNC|IFUNC|NOTYPE) .*? \d+ ([^@\s]+)"
        return [
            (name, range(int(address, 16), int(address, 16) + int(size, 0)))
            for address, size, name in re.findall(row, self._readelf("-s"))
        ]

    def extent(self, pattern: str) -> range:
        """Of the one function whose whole symbol matches."""
        found = {(e.start, e.stop) for name, e in self.functions if re.fullmatch(pattern, name)}
        assert len(found) == 1, (pattern, found)
        return range(*found.pop())

    def address(self, pattern: str) -> int:
        return self.extent(pattern).start

    def instructions(self, *options: str) -> list[tuple[int, str]]:
        """Addresses and text, by an outside disassembler."""
        tool = require_program("llvm-objdump")
        listing = run(tool, "-d", "--no-show-raw-insn", *options, self.path).stdout
        rows = re.findall(r"(?m)^ *([0-9a-f]+):\s+(.*)", listing)
        return [(int(address, 16), " ".join(text.split())) for address, text in rows]

    def random_addresses(self, count: int) -> list[int]:
        """Different addresses inside functions, the same on every run."""
        extents = sorted({(e.start, e.stop) for _, e in self.functions if e})
        chooser, chosen = random.Random(1), set()
        weights = [stop - start for start, stop in extents]
        assert sum(weights) > 2 * count
        while len(chosen) < count:
            for extent in chooser.choices(extents, weights, k=count - len(chosen)):
                chosen.add(chooser.randrange(*extent))
        return sorted(chosen)

    def profile(self, *stacks: Any, counts: Optional[Iterable[int]] = None) -> pprof.Profile:
        """One sample for each stack, which is a list of addresses, leaf first, or one address."""
        profile = pprof.Profile(mappings=[self.mapping])
        for stack, count in zip(stacks, counts or [1] * len(stacks)):
            addresses = [stack] if isinstance(stack, int) else stack
            profile.add([self.bias + address for address in addresses], count)
        return profile

    def frames(
        self, addresses: Iterable[int], *arguments: Any, **options: Any
    ) -> list[tuple[pprof.Line, ...]]:
        """What symprof makes of each address."""
        addresses = list(addresses)
        named = symbolized(self.profile(*addresses), *arguments, **options)
        lines = {s.stack[0].address - self.bias: s.stack[0].lines for s in named.samples}
        return [lines[address] for address in addresses]

    def names(self, addresses: Iterable[int], *arguments: Any, **options: Any) -> list[str]:
        """The physical function at each address, or "" for none."""
        found = self.frames(addresses, *arguments, **options)
        return [lines[-1].function if lines else "" for lines in found]


def symbolized(profile: pprof.Profile, *arguments: Any, **options: Any) -> pprof.Profile:
    result = symprof("--proto", *arguments, "-", input=profile.encode(), binary=True, **options)
    return pprof.read(result.stdout)


def system_library(name: str) -> Path:
    return Path(run("gcc", f"-print-file-name={name}").stdout.strip()).resolve()


def installed_debug_file(binary: Binary) -> Path:
    return Path(f"/usr/lib/debug/.build-id/{binary.build_id[:2]}/{binary.build_id[2:]}.debug")
