"""Finding locks and stalls among a million events, beside only reading and saving them."""

import random
from pathlib import Path

from harness import SYMPROF, pprof
from harness.made_up_waits import locks, runs, wall

from ..measuring import compare, usage_table

THREADS, EVENTS_PER_THREAD, LOCKS = 1000, 1000, 100


def contended() -> pprof.Profile:
    """Each thread works, waits for one lock behind a neighbour, and holds it, again and again."""
    steps = []
    for tid in range(1, THREADS + 1):
        lock, holder = hex(4096 + 64 * (tid % LOCKS)), (tid + LOCKS - 1) % THREADS + 1
        stack = f"main:1;serve:2;handle{tid % 50}:3"
        steps += [runs(tid, stack, 0, 0), locks(tid, f"{stack};get:4", 0, 0, lock, holder)]
        steps += [runs(tid, f"{stack};get:5;load{tid % 7}:6", 0, 0, held_lock=lock)]
    profile, chance = wall(*steps, seconds=30), random.Random(1)
    for sample in profile.samples:
        sample.events = []
    for first in range(0, len(steps), 3):
        now = 0
        for turn in range(EVENTS_PER_THREAD):
            length = chance.randrange(1000, 40_000)
            profile.samples[first + turn % 3].events.append(pprof.Event(now, length * 1000))
            now += length
    for sample in profile.samples:
        sample.values = [len(sample.events), sum(event.weight_ns for event in sample.events)]
    return profile


def measure(rounds: int) -> None:
    path = contended().write(Path("contended.prof"))
    commands = {view: [SYMPROF, view, path] for view in ("--proto", "--stalls")}
    usage_table("A million events", compare(commands, rounds), "--stalls ÷ --proto")
