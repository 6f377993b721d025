"""How symprof's time and memory grow with its input."""

import random
from pathlib import Path
from typing import Any, Mapping, Sequence

from harness import SYMPROF, pprof

from ..measuring import compare, usage_table

DEPTH = 20
RANK_STACKS = 300


def random_stacks(count: int) -> list[list[int]]:
    """Stacks over as many functions as there are stacks, so that everything grows together."""
    chance = random.Random(1)
    return [[chance.randrange(count) for _ in range(DEPTH)] for _ in range(count)]


def write_profile(count: int) -> Path:
    profile = pprof.Profile()
    for stack in random_stacks(count):
        profile.add((f"function_{number}" for number in stack), 1)
    return profile.write(Path(f"{count}.prof"))


def write_rank(rank: int, stacks: list[list[int]]) -> Path:
    """Each rank runs the same code, with a pid and a load address of its own."""
    start, pid = rank + 1 << 24, rank + 1000
    profile = pprof.Profile(mappings=[pprof.Mapping(start, start + 2**20, 0, "/gone/app", "ab")])
    for stack in stacks:
        profile.add((start + 16 * number for number in stack), 1, pid=pid, tid=pid, mode="user")
    return profile.add_facts(run=rank, root=1, pid=pid).write(Path(f"out.prof.rank-{rank}"))


def print_growth(title: str, inputs: Mapping[str, Sequence[Any]], rounds: int) -> None:
    usages = compare({name: [SYMPROF, "--text", *files] for name, files in inputs.items()}, rounds)
    usage_table(title, usages, "growth")


def measure(rounds: int) -> None:
    sizes = {f"{count:,} stacks": [write_profile(count)] for count in (10_000, 100_000)}
    print_growth("--text on ten times the stacks and functions", sizes, rounds)
    stacks = random_stacks(RANK_STACKS)
    ranks = [write_rank(rank, stacks) for rank in range(1000)]
    merges = {"100 files": ranks[:100], "1,000 files": ranks}
    print_growth(f"Merging rank files that share {RANK_STACKS} stacks", merges, rounds)
