"""Time added to the start and exit of a program that does nothing, small and large."""

from pathlib import Path

from harness import LIBRARY

from ..measuring import build, medians, stopwatch, table
from ..profilers import GPERFTOOLS_MODES, NO_PROFILER, OUTPUT, PERF, SAMPLER, Preloaded, Profiler

FREQUENCY = 250
IDLE = Preloaded("libsampler, loaded but off", LIBRARY, {"CPUPROFILE": ""})
PROFILERS = (SAMPLER, IDLE, *GPERFTOOLS_MODES)


def milliseconds(contender: tuple[Profiler, Path]) -> float:
    profiler, program = contender
    OUTPUT.unlink(missing_ok=True)
    command = [*profiler.prefix(FREQUENCY), program]
    repeat = 1 if profiler == PERF else 20
    return stopwatch(*command, env=profiler.environment(FREQUENCY), repeat=repeat).seconds * 1e3


def measure(rounds: int) -> None:
    programs = [build("do_nothing", f"-DFUNCTIONS={count}") for count in (1, 500_000)]
    contenders = [(each, program) for each in (NO_PROFILER, *PROFILERS) for program in programs]
    elapsed = medians(contenders, milliseconds, 5 * rounds)
    elapsed |= medians([(PERF, program) for program in programs], milliseconds, rounds)

    rows = [
        [each.name, *(f"{elapsed[each, p] - elapsed[NO_PROFILER, p]:.2f} ms" for p in programs)]
        for each in (*PROFILERS, PERF)
    ]
    sizes = (f"{program.stat().st_size / 1e3:,.0f} kB program" for program in programs)
    table("Time added to start and exit", ["Profiler", *sizes], rows)
