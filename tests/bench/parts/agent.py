"""What symprof agent costs, what it keeps and pushes, and how fast a kept day is read."""

import contextlib
import os
import re
import time
from pathlib import Path
from typing import Iterator

from harness import SYMPROF, TESTS, pprof, require_program, start
from harness.keeping import KEPT, children_of, keeping, round_name, rounds as kept_rounds
from harness.profiled import OUTPUT, environment
from harness.pyroscope import Pyroscope

from ..measuring import compare, stopwatch, table, times

ROUND_SECONDS, WARM_UP_ROUNDS, ROUNDS_IN_A_DAY = 10, 2, 8640
# A name, a number of processes and a rate.
LOADS = [
    ("1 busy process", 1, 250),
    ("100 processes on one core", 100, 250),
    ("the same at 10,000 Hz", 100, 10000),
]


@contextlib.contextmanager
def service(processes: int, frequency: int) -> Iterator[None]:
    """Runs in a new folder, on one core."""
    os.mkdir(folder := f"{processes}-at-{frequency}")
    pinned = "taskset", "-c", min(os.sched_getaffinity(0))
    settings = [f"{name}={value}" for name, value in environment(frequency=frequency).items()]
    command = require_program("/usr/bin/python3"), TESTS / "bench/programs/workers.py", processes
    with contextlib.chdir(folder), start(*pinned, "env", *settings, *command):
        yield


def cpu_seconds(pid: int) -> float:
    """With its children, those that have ended too."""
    process = Path(f"/proc/{pid}")
    own = sum(int(task.read_text().split()[0]) for task in process.glob("task/*/schedstat")) / 1e9
    ended = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[13:15]))
    return own + ended / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children_of(pid)))


def private_bytes(pid: int) -> int:
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1] if found else 0) + sum(map(private_bytes, children_of(pid)))


def wait_for_rounds(count: int) -> None:
    while len(kept_rounds()) < count:
        time.sleep(0.5)


def following(name: str, processes: int, frequency: int, rounds: int) -> list[str]:
    with service(processes, frequency), Pyroscope() as server:
        with keeping(f"--every={ROUND_SECONDS}", f"--push={server.url}", "--service=x") as agent:
            wait_for_rounds(WARM_UP_ROUNDS + 1)
            time.sleep(1)
            began, pushes = cpu_seconds(agent.process.pid), len(server.pushes)
            wait_for_rounds(WARM_UP_ROUNDS + 1 + rounds)
            time.sleep(1)
            spent = (cpu_seconds(agent.process.pid) - began) / rounds
            memory = private_bytes(agent.process.pid)
            files = kept_rounds()[-rounds:]
            kept = sum(path.stat().st_size for path in files) / rounds
            samples = sum(pprof.read(path).total(index=0) for path in files) / rounds
            pushed = sum(push.size for push in server.pushes[pushes:]) / rounds
            whole = stopwatch(SYMPROF, "--proto", OUTPUT).seconds
    return [
        name,
        f"{samples:,.0f}",
        f"{100 * spent / ROUND_SECONDS:.2f}%",
        times(spent / whole),
        f"{memory / 2**20:.0f} MB",
        f"{kept / 1024:.0f} kB",
        f"{pushed / 1024:.0f} kB",
    ]


def keep_a_day(distinct: int) -> None:
    """Rounds of 2,500 samples are taken at 40 times the rate, and repeated to fill the day."""
    with service(1, 10000), keeping("--every=0.25"):
        wait_for_rounds(distinct + 2)
        taken = [path.absolute() for path in kept_rounds()[1:-1]]
    (KEPT / "cpu/.sums").mkdir(parents=True)
    end = time.time_ns() // 10**6 // 3_600_000 * 3_600_000
    for number in range(ROUNDS_IN_A_DAY + 1):
        name = round_name(end - 10_000 * (number + 1), end - 10_000 * number)
        os.link(taken[number % len(taken)], KEPT / "cpu" / name)


def reading_a_day(rounds: int) -> None:
    keep_a_day(72 * rounds)
    with keeping(f"--every={ROUND_SECONDS}") as agent:
        while len(list(KEPT.glob("cpu/.sums/*.prof"))) < 24 * 7:
            time.sleep(1)
        summing = cpu_seconds(agent.process.pid)
    reports = {
        "A day": [KEPT],
        "A day, less 55 minutes at each end": ["--from=55m", "--to=-55m", KEPT],
        "Ten minutes": ["--from=3h", "--to=190m", KEPT],
        "A day, as a page": ["--html", KEPT],
    }
    usages = compare({name: [SYMPROF, *words] for name, words in reports.items()}, rounds)
    rows = [
        [name, f"{usage.seconds:.2f} s", f"{usage.peak_bytes / 2**20:.0f} MB"]
        for name, usage in usages.items()
    ]
    table("Reading the kept rounds of one busy process", ["Range", "Time", "Peak memory"], rows)
    print(f"\nWriting the day's sums took {summing:.0f} s, or {summing / 864:.2f}% of a core.")


def measure(rounds: int) -> None:
    table(
        f"Keeping and pushing a round every {ROUND_SECONDS} s",
        ["Load", "Samples", "Share of a core", "To symprof --proto", "Memory", "Kept", "Pushed"],
        [following(*load, rounds) for load in LOADS],
    )
    reading_a_day(rounds)
