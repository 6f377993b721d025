"""Resident memory added to real programs, and for each thread."""

from harness.real_programs import NAMES, command_for

from ..measuring import build, medians, stopwatch, table
from ..profilers import GPERFTOOLS, NO_PROFILER, SAMPLER, Profiler

THREADS = 200
CONTENDERS = ((SAMPLER, 250), (SAMPLER, 4000), (GPERFTOOLS, 250))
BASELINE = (NO_PROFILER, 0)
Contender = tuple[Profiler, int]


def added_to_peak(command: list[str], rounds: int) -> list[float]:
    def peak(contender: Contender) -> int:
        return stopwatch(*command, env=contender[0].environment(contender[1])).peak_bytes

    peaks = medians((BASELINE, *CONTENDERS), peak, rounds)
    return [peaks[each] - peaks[BASELINE] for each in CONTENDERS]


def added_with_threads(threads: int, rounds: int) -> list[float]:
    def resident(contender: Contender) -> float:
        output = contender[0].run(contender[1], build("idle_threads"), threads, 12, 0)
        return float(output.split()[0])

    sizes = medians((BASELINE, *CONTENDERS), resident, rounds)
    return [sizes[each] - sizes[BASELINE] for each in CONTENDERS]


def measure(rounds: int) -> None:
    one, many = (added_with_threads(threads, rounds) for threads in (1, THREADS + 1))
    peaks = [added_to_peak(command_for(name), min(rounds, 3)) for name in NAMES]
    rows = [
        [
            f"{profiler.name}, {rate} Hz",
            *(f"{column[i] / 1e6:.1f} MB" for column in (one, *peaks)),
            f"{(many[i] - one[i]) / THREADS / 1e3:.1f} kB",
        ]
        for i, (profiler, rate) in enumerate(CONTENDERS)
    ]
    table("Added resident memory", ["Profiler", "small program", *NAMES, "each thread"], rows)
