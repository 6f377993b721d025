"""libsampler and its peers, and how each is put on a command."""

import ctypes.util
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

import pytest

from harness import LIBRARY, require_program, run

OUTPUT = Path("out.prof")


@dataclass(frozen=True)
class Profiler:
    """Stands for no profiler at all; the others override what they change."""

    name: str

    def environment(self, frequency: int) -> dict[str, Any]:
        return {}

    def prefix(self, frequency: int) -> list[Any]:
        return []

    def run(self, frequency: int, *command: Any, **extra: Any) -> str:
        """Profiles a command into OUTPUT, and returns what it printed."""
        OUTPUT.unlink(missing_ok=True)
        settings = {**self.environment(frequency), **extra}
        return run(*self.prefix(frequency), *command, env=settings).stdout


@dataclass(frozen=True)
class Preloaded(Profiler):
    library: Optional[Path] = None
    settings: dict[str, str] = field(default_factory=dict, compare=False)

    def environment(self, frequency: int) -> dict[str, Any]:
        common = {"CPUPROFILE": OUTPUT, "CPUPROFILE_FREQUENCY": frequency}
        return {"LD_PRELOAD": self.library, **common, **self.settings}


class Gperftools(Preloaded):
    def environment(self, frequency: int) -> dict[str, Any]:
        library = ctypes.util.find_library("profiler") or pytest.skip("gperftools is not installed")
        return {**super().environment(frequency), "LD_PRELOAD": library}


class Perf(Profiler):
    def prefix(self, frequency: int) -> list[Any]:
        # User time only, which needs no privileges; -N keeps copies of binaries out of ~/.debug.
        event = ["-e", "cpu-clock:u", "-F", frequency, "--call-graph", "dwarf"]
        return [require_program("perf"), "record", "-q", "-N", *event, "-o", OUTPUT, "--"]


def _gperftools(name: str, method: str) -> Gperftools:
    return Gperftools(f"gperftools, {name}", settings={"TCMALLOC_STACKTRACE_METHOD": method})


NO_PROFILER = Profiler("no profiler")
SAMPLER = Preloaded("libsampler", LIBRARY)
GPERFTOOLS = _gperftools("libunwind", "libunwind")
GPERFTOOLS_MODES = (
    GPERFTOOLS,
    _gperftools("libgcc", "libgcc"),
    _gperftools("frame pointers", "generic_fp"),
)
PERF = Perf("perf, dwarf")
