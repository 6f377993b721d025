"""Runs symprof agent with --keep, and reads what it kept."""

import collections
import os
import time
from pathlib import Path
from typing import Any, Iterable

from . import pprof
from .outlets import Agent, running_agent
from .profiled import read

KEPT = Path("kept")


def keeping(*arguments: Any, **options: Any):
    return running_agent(f"--keep={KEPT}", *arguments, **options)


def stamp(milliseconds: int) -> str:
    date = time.strftime("%Y%m%dT%H%M%S", time.gmtime(milliseconds // 1000))
    return f"{date}.{milliseconds % 1000:03}Z"


def round_name(start_ms: int, end_ms: int) -> str:
    return f"{stamp(start_ms)}-{stamp(end_ms)}.prof"


def rounds(stream: str = "cpu") -> list[Path]:
    return sorted((KEPT / stream).glob("*.prof"))


def wait_for_round(agent: Agent, stream: str = "cpu") -> None:
    """Waits for a round that began after this call. Some process must be feeding the stream."""
    now = stamp(time.time_ns() // 10**6)
    agent.wait_for(lambda: any(path.name > now for path in rounds(stream)))


def kept(stream: str = "cpu", *options: Any) -> pprof.Profile:
    return read(KEPT / stream, *options)


def sums_by_stack(*profiles: pprof.Profile) -> dict[tuple, tuple[int, int]]:
    """The first two values, which are time or allocations, of each process's stacks."""
    sums = collections.defaultdict(lambda: (0, 0))
    for sample in (sample for profile in profiles for sample in profile.samples):
        if sample.values[1]:
            places = (
                (at.mapping.build_id, at.address - at.mapping.start) if at.mapping else at.lines
                for at in sample.stack
            )
            key = sample.labels.get("pid"), *places
            sums[key] = sums[key][0] + sample.values[0], sums[key][1] + sample.values[1]
    return dict(sums)


def children_of(pid: int) -> list[int]:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [int(child) for task in tasks for child in (task / "children").read_text().split()]


def bytes_on_disk(paths: Iterable[Path]) -> int:
    """Of those that are still there."""
    total = 0
    for path in paths:
        try:
            total += os.lstat(path).st_blocks * 512
        except FileNotFoundError:
            pass
    return total
