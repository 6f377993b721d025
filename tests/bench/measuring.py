"""What every benchmark needs: fair turns, a stopwatch and tables."""

import os
import statistics
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, Popen
from typing import Any, Callable, Iterable, Mapping, Optional, Sequence, TypeVar

import pytest

from harness import SHARED_PROGRAMS, TESTS, compile_program, run, start

Key = TypeVar("Key")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int


def build(name: str, *flags: str) -> Path:
    """Compiles one of the benchmarks' own programs, or one that they share with the tests."""
    folders = (TESTS / "bench/programs", SHARED_PROGRAMS)
    (source,) = (path for folder in folders for path in folder.glob(f"{name}.c"))
    return compile_program(source, flags=["-O2", "-D_GNU_SOURCE", *flags])


def interleave(
    contenders: Iterable[Key], trial: Callable[[Key], Result], rounds: int
) -> dict[Key, list[Result]]:
    """Gives each contender one turn a round, in rotating order, so that noise hits all alike."""
    order = list(contenders)
    results: dict[Key, list[Result]] = {contender: [] for contender in order}
    for _ in range(rounds):
        for contender in order:
            results[contender].append(trial(contender))
        order.append(order.pop(0))
    return results


def medians(
    contenders: Iterable[Key], trial: Callable[[Key], float], rounds: int
) -> dict[Key, float]:
    results = interleave(contenders, trial, rounds)
    return {contender: statistics.median(values) for contender, values in results.items()}


def with_settings(settings: Mapping[str, Any]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in settings.items())]


def _cpu_seconds(process: Popen) -> float:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        pytest.fail(f"status {process.returncode}: {process.args}")
    return usage.ru_utime + usage.ru_stime


def run_together(commands: Mapping[Key, Sequence[Any]], cores: int = 1) -> dict[Key, float]:
    """Returns the CPU time of each command and its descendants. All run at once on the same cores,
    so a drift in the machine's speed, which would hide a small difference, is the same for all."""
    pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]
    with ExitStack() as stack:
        processes = {
            key: stack.enter_context(start(*pinned, *command, stdout=DEVNULL, stderr=DEVNULL))
            for key, command in commands.items()
        }
        return {key: _cpu_seconds(process) for key, process in processes.items()}


def stopwatch(*command: Any, env: Optional[Mapping[str, Any]] = None, repeat: int = 1) -> Usage:
    """Returns a command's median elapsed time and peak memory. Its output is thrown away."""
    settings = [f"{name}={value}" for name, value in (env or {}).items()]
    output = run(build("stopwatch"), repeat, *settings, "--", *command, timeout=1800).stdout
    runs = [tuple(map(int, line.split())) for line in output.splitlines()]
    nanoseconds, kilobytes = map(statistics.median, zip(*runs))
    return Usage(nanoseconds / 1e9, int(kilobytes * 1024))


def compare(commands: Mapping[Key, Sequence[Any]], rounds: int) -> dict[Key, Usage]:
    """Times several commands in turns, and returns the medians of each."""
    results = interleave(commands, lambda key: stopwatch(*commands[key]), rounds)
    return {
        key: Usage(
            statistics.median(usage.seconds for usage in usages),
            int(statistics.median(usage.peak_bytes for usage in usages)),
        )
        for key, usages in results.items()
    }


def times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 100 else 1 if ratio >= 10 else 2}f}×"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Prints a Markdown table whose first column holds names, and the others figures."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(4, *map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    print(f"\n### {title}\n")
    for first, *others in cells:
        padded = [first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]
        print(f"| {' | '.join(padded)} |", flush=True)


def usage_table(title: str, usages: Mapping[str, Usage], ratio_name: str) -> None:
    """Prints two commands' time and memory, and the second's as multiples of the first's."""
    first, second = usages.values()
    rows = [
        [name, f"{usage.seconds:.3f} s", f"{usage.peak_bytes / 2**20:.1f} MB"]
        for name, usage in usages.items()
    ]
    ratios = times(second.seconds / first.seconds), times(second.peak_bytes / first.peak_bytes)
    table(title, ["Run", "Time", "Peak memory"], [*rows, [ratio_name, *ratios]])
