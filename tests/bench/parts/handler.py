"""Time inside the signal handler, on real programs at 250 Hz."""

import os
import statistics
from pathlib import Path

from harness.real_programs import NAMES, command_for

from ..measuring import build, interleave, table, times
from ..profilers import GPERFTOOLS, GPERFTOOLS_MODES, SAMPLER, Profiler

FREQUENCY = 250
DURATIONS = Path("handler-times.txt")


def handler_microseconds(profiler: Profiler, command: list[str]) -> list[float]:
    meter = build("handler_time", "-shared", "-fPIC")
    libraries = f"{meter} {profiler.environment(FREQUENCY)['LD_PRELOAD']}"
    profiler.run(FREQUENCY, *command, LD_PRELOAD=libraries, HANDLER_TIMES=DURATIONS)
    return [int(line) / 1000 for line in DURATIONS.read_text().split()]


def measure(rounds: int) -> None:
    # For tuning: BENCH_QUICK=1 leaves out all peers but the one that the ratios refer to.
    peers = [GPERFTOOLS] if os.environ.get("BENCH_QUICK") else GPERFTOOLS_MODES
    percentiles: dict[Profiler, list[list[float]]] = {each: [] for each in (SAMPLER, *peers)}
    for name in NAMES:
        command = command_for(name)
        results = interleave(percentiles, lambda each: handler_microseconds(each, command), rounds)
        for profiler, runs in results.items():
            percentiles[profiler].append(statistics.quantiles(sum(runs, []), n=100))

    for title, rank in (("Median handler time", 50), ("99th percentile of handler time", 99)):
        figures = {each: [cuts[rank - 1] for cuts in row] for each, row in percentiles.items()}
        rows = [[each.name, *(f"{us:.2f} µs" for us in row)] for each, row in figures.items()]
        ratios = (times(peer / own) for peer, own in zip(figures[GPERFTOOLS], figures[SAMPLER]))
        rows.append([f"{GPERFTOOLS.name} ÷ {SAMPLER.name}", *ratios])
        table(f"{title} at {FREQUENCY} Hz", ["Profiler", *NAMES], rows)
