"""Share of whole stacks, and file size, on real programs at 1000 Hz."""

import statistics

from harness import pprof
from harness.real_programs import NAMES, command_for
from harness.whole_stacks import read_legacy, read_perf, stacks_of, whole_share

from ..measuring import interleave, table, times
from ..profilers import GPERFTOOLS_MODES, OUTPUT, PERF, SAMPLER, Profiler

FREQUENCY = 1000
PROFILERS = (SAMPLER, *GPERFTOOLS_MODES, PERF)


def share_and_size(profiler: Profiler, command: list[str]) -> tuple[float, int]:
    profiler.run(FREQUENCY, *command)
    if profiler == PERF:
        stacks = read_perf(OUTPUT)
    else:
        stacks = stacks_of(pprof.read(OUTPUT) if profiler == SAMPLER else read_legacy(OUTPUT))
    return whole_share(stacks, command[0]), OUTPUT.stat().st_size


def measure(rounds: int) -> None:
    shares: dict[Profiler, list[float]] = {each: [] for each in PROFILERS}
    sizes: dict[Profiler, list[float]] = {each: [] for each in PROFILERS}
    for name in NAMES:
        command = command_for(name)
        results = interleave(PROFILERS, lambda each: share_and_size(each, command), rounds)
        for profiler, runs in results.items():
            shares[profiler].append(statistics.mean(share for share, _ in runs))
            sizes[profiler].append(statistics.median(size for _, size in runs))

    header = ["Profiler", *NAMES]
    rows = [[each.name, *(f"{share:.2%}" for share in row)] for each, row in shares.items()]
    table("Time whose stack reaches the entry point", header, rows)
    rows = [[each.name, *(f"{size / 1e3:,.0f} kB" for size in row)] for each, row in sizes.items()]
    ratios = (times(peer / own) for peer, own in zip(sizes[PERF], sizes[SAMPLER]))
    rows.append([f"{PERF.name} ÷ {SAMPLER.name}", *ratios])
    table(f"File size, asking for {FREQUENCY} Hz", header, rows)
