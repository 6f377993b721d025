"""The heap profiler's CPU time and memory, beside jemalloc's profiler and heaptrack."""

import ctypes.util
import shutil
import statistics
from pathlib import Path
from typing import Any, Mapping, Sequence

import pytest

from harness import require_program
from harness.paths import HEAP_LIBRARY
from harness.real_programs import NAMES, command_for

from ..measuring import build, medians, run_together, stopwatch, table, with_settings

PAIRS = 40_000_000
OUTPUT = Path("out")
Command = Sequence[Any]


def sampler(*after: str, **settings: Any) -> dict[str, Any]:
    preload = " ".join((str(HEAP_LIBRARY), *after))
    return {"LD_PRELOAD": preload, "HEAPPROFILE": OUTPUT / f"heap{len(after)}", **settings}


def workloads(pairs: int) -> dict[str, Command]:
    loop = build("malloc_loop")
    return {
        "loop": [loop, 1, pairs],
        "loop, 2 threads": [loop, 2, pairs],
        **{name: command_for(name) for name in NAMES},
    }


def run_round(prefixes: Mapping[str, Command], command: Command, cores: int) -> dict[str, float]:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()
    python = with_settings({"PYTHONMALLOC": "malloc"})
    return run_together({key: [*python, *each, *command] for key, each in prefixes.items()}, cores)


def median_times(
    prefixes: Mapping[str, Command], name: str, command: Command, rounds: int
) -> dict[str, float]:
    """As multiples of the first contender's time in the same round."""
    runs = [run_round(prefixes, command, 2 if "threads" in name else 1) for _ in range(rounds)]
    first = next(iter(prefixes))
    return {key: statistics.median(each[key] / each[first] for each in runs) for key in prefixes}


def measure_default(rounds: int) -> None:
    jemalloc = ctypes.util.find_library("jemalloc") or pytest.skip("jemalloc is not installed")
    own_profiler = f"prof:true,prof_final:true,prof_prefix:{OUTPUT}/heap"
    prefixes = {
        "glibc": with_settings({}),
        "jemalloc": with_settings({"LD_PRELOAD": jemalloc}),
        "libsampler, on glibc": with_settings(sampler()),
        "libsampler, on jemalloc": with_settings(sampler(jemalloc)),
        "jemalloc's profiler": with_settings({"LD_PRELOAD": jemalloc, "MALLOC_CONF": own_profiler}),
    }
    bases = dict(zip(list(prefixes)[2:], ("glibc", "jemalloc", "jemalloc")))
    times = {
        name: median_times(prefixes, name, work, rounds) for name, work in workloads(PAIRS).items()
    }
    rows = [
        [name, *(f"{each[name] / each[base]:.3f}×" for each in times.values())]
        for name, base in bases.items()
    ]
    table("CPU time at the default, against the allocator alone", ["Profiler", *times], rows)


def measure_exact(rounds: int) -> None:
    # heaptrack 1.4 can take memory without end on cc1plus, unless it only records.
    heaptrack = ["prlimit", f"--as={3 << 30}", require_program("heaptrack"), "-o", OUTPUT / "heap"]
    columns = {}
    for name, work in workloads(PAIRS // 10).items():
        prefixes = {
            "alone": with_settings({}),
            "libsampler": with_settings(sampler(HEAP_PROFILE_SAMPLE_BYTES=1)),
            "heaptrack": [*heaptrack, "--raw"] if name == "cc1plus" else heaptrack,
        }
        alone, ours, theirs = median_times(prefixes, name, work, min(rounds, 3)).values()
        ratios = (f"{ours / alone:.2f}×", f"{theirs / alone:.2f}×")
        columns[name] = (*ratios, f"{(ours - alone) / (theirs - alone):.2f}")
    names = ("libsampler", "heaptrack", "added time, ours over heaptrack's")
    table(
        "CPU time with every block recorded", ["Profiler", *columns], zip(names, *columns.values())
    )


def measure_memory() -> None:
    contenders = {
        "alone": {},
        "default": sampler(),
        "every block": sampler(HEAP_PROFILE_SAMPLE_BYTES=1),
    }
    works = {
        "loop": [build("malloc_loop"), 1, PAIRS // 10],
        "loop, 10 times as long": [build("malloc_loop"), 1, PAIRS],
        **{name: command_for(name) for name in NAMES},
    }
    columns = {}
    for name, work in works.items():
        peaks = medians(
            contenders,
            lambda key: stopwatch(
                *work, env={"PYTHONMALLOC": "malloc", **contenders[key]}
            ).peak_bytes,
            1,
        )
        columns[name] = [f"{(peaks[key] - peaks['alone']) / 1e6:.1f} MB" for key in list(peaks)[1:]]
    rows = zip(list(contenders)[1:], *columns.values())
    table("Added peak resident memory", ["Interval", *columns], rows)


def measure(rounds: int) -> None:
    measure_default(rounds)
    measure_exact(rounds)
    measure_memory()
