"""What keeping a timeline adds to the signal handler's mean time, and to memory."""

import math
import signal
import statistics
import struct
from pathlib import Path

from harness.profiled import LIVE, profiled, script
from harness.real_programs import NAMES, command_for

from ..measuring import build, run_together, table, with_settings
from ..profilers import SAMPLER

FREQUENCY = 250
BOUNDS = (2000, 12000)


def handler_means(command: list[str], is_first: bool) -> list[float]:
    """Without and with events, in microseconds."""
    meter = build("handler_time", "-shared", "-fPIC", "-DLEAVE_VDSO_COLD")
    usual = SAMPLER.environment(FREQUENCY)
    commands = {}
    for timeline in (0, 1) if is_first else (1, 0):
        settings = {
            **usual,
            "LD_PRELOAD": f"{meter} {usual['LD_PRELOAD']}",
            "CPUPROFILE": f"{timeline}.prof",
            "CPUPROFILE_TIMELINE": timeline,
            "HANDLER_TIMES": f"{timeline}.txt",
        }
        commands[timeline] = [*with_settings(settings), *command]
    run_together(commands)
    return [statistics.fmean(map(int, Path(f"{n}.txt").read_text().split())) / 1000 for n in (0, 1)]


def column_for(name: str, rounds: int) -> list[str]:
    command = command_for(name)
    runs = [handler_means(command, number % 2 == 0) for number in range(2 * rounds)]
    shares = [100 * (timed / plain - 1) for plain, timed in runs]
    error = statistics.stdev(shares) / math.sqrt(len(shares))
    means = (f"{statistics.fmean(row):.2f} µs" for row in zip(*runs))
    return [*means, f"{statistics.fmean(shares):+.1f}% ± {error:.1f}"]


def store_bytes(bound: int) -> int:
    steps = script(f"alpha=2000 raise={signal.SIGKILL:d}")
    profiled(steps, check=False, frequency=10000, timeline=1, timeline_events=bound)
    (used,) = struct.unpack_from("<I", LIVE.read_bytes(), 12)
    return used


def measure(rounds: int) -> None:
    columns = [column_for(name, rounds) for name in NAMES]
    rows = [[title, *row] for title, row in zip(("Without", "With", "Added"), zip(*columns))]
    table(f"Mean handler time at {FREQUENCY} Hz, with a timeline", ["Events", *NAMES], rows)
    few, many = map(store_bytes, BOUNDS)
    each = (many - few) / (BOUNDS[1] - BOUNDS[0])
    table("Memory for events", ["", "Bytes"], [["Each event", f"{each:.1f}"]])
