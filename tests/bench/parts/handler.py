"""Time inside the signal handler, and CPU time added to the run, on real programs at 250 Hz."""

import math
import os
import statistics
from pathlib import Path
from typing import Callable

from harness.real_programs import NAMES, command_for

from ..measuring import build, interleave, run_together, table, times, with_settings
from ..profilers import GPERFTOOLS, GPERFTOOLS_MODES, NO_PROFILER, SAMPLER, Profiler

FREQUENCY = 250
DURATIONS = Path("handler-times.txt")
SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "Mean handler time": statistics.fmean,
    "Median handler time": statistics.median,
    "99th percentile of handler time": lambda calls: statistics.quantiles(calls, n=100)[98],
}


def handler_microseconds(profiler: Profiler, command: list[str]) -> list[float]:
    meter = build("handler_time", "-shared", "-fPIC")
    libraries = f"{meter} {profiler.environment(FREQUENCY)['LD_PRELOAD']}"
    profiler.run(FREQUENCY, *command, LD_PRELOAD=libraries, HANDLER_TIMES=DURATIONS)
    return [int(line) / 1000 for line in DURATIONS.read_text().split()]


def added_cpu_time(command: list[str], rounds: int) -> list[str]:
    """For libsampler and its peer, the mean over the rounds, with its standard error."""
    commands = {
        each: [*with_settings({**each.environment(FREQUENCY), "CPUPROFILE": number}), *command]
        for number, each in enumerate((NO_PROFILER, SAMPLER, GPERFTOOLS))
    }
    runs = [run_together(commands) for _ in range(max(rounds, 2))]
    shares = (
        [100 * (run[each] / run[NO_PROFILER] - 1) for run in runs] for each in (SAMPLER, GPERFTOOLS)
    )
    return [
        f"{statistics.fmean(row):+.1f}% ± {statistics.stdev(row) / math.sqrt(len(row)):.1f}"
        for row in shares
    ]


def measure(rounds: int) -> None:
    # For tuning: BENCH_QUICK=1 leaves out all but the handler times that the ratios refer to.
    is_quick = bool(os.environ.get("BENCH_QUICK"))
    peers = [GPERFTOOLS] if is_quick else GPERFTOOLS_MODES
    calls: dict[Profiler, list[list[float]]] = {each: [] for each in (SAMPLER, *peers)}
    for name in NAMES:
        command = command_for(name)
        results = interleave(calls, lambda each: handler_microseconds(each, command), rounds)
        for profiler, runs in results.items():
            calls[profiler].append(sum(runs, []))

    for title, summary in SUMMARIES.items():
        figures = {each: list(map(summary, row)) for each, row in calls.items()}
        rows = [[each.name, *(f"{us:.2f} µs" for us in row)] for each, row in figures.items()]
        ratios = (times(peer / own) for peer, own in zip(figures[GPERFTOOLS], figures[SAMPLER]))
        rows.append([f"{GPERFTOOLS.name} ÷ {SAMPLER.name}", *ratios])
        table(f"{title} at {FREQUENCY} Hz", ["Profiler", *NAMES], rows)
    if not is_quick:
        columns = [added_cpu_time(command_for(name), rounds) for name in NAMES]
        rows = [[each.name, *row] for each, row in zip((SAMPLER, GPERFTOOLS), zip(*columns))]
        table(f"CPU time added to the whole run at {FREQUENCY} Hz", ["Profiler", *NAMES], rows)
