"""Time taken from a running thread, signal delivery included, beside an empty handler."""

import platform

import pytest

from ..measuring import build, medians, table, times
from ..profilers import GPERFTOOLS_MODES, NO_PROFILER, PERF, SAMPLER, Preloaded

FREQUENCIES = (250, 4000)


def measure(rounds: int) -> None:
    if platform.machine() != "x86_64":
        pytest.skip("the meter reads x86's cycle counter")
    meter = build("stolen")
    empty = Preloaded("empty handler", build("empty_handler", "-shared", "-fPIC"))
    profilers = (empty, SAMPLER, *GPERFTOOLS_MODES, PERF)
    stolen = medians(
        [(NO_PROFILER, 0), *((each, rate) for each in profilers for rate in FREQUENCIES)],
        lambda contender: float(contender[0].run(contender[1], meter).split()[1]),
        rounds,
    )
    added = {contender: value - stolen[NO_PROFILER, 0] for contender, value in stolen.items()}

    rows = [[p.name, *(f"{added[p, rate] / 1e6:.2%}" for rate in FREQUENCIES)] for p in profilers]
    rate = FREQUENCIES[-1]
    ratio = times(added[SAMPLER, rate] / added[empty, rate])
    rows.append([f"{SAMPLER.name} ÷ {empty.name}", "", ratio])
    header = ["Profiler", *(f"asking for {rate} Hz" for rate in FREQUENCIES)]
    table("Stolen time, 64 frames deep", header, rows)
