"""What a million events cost symprof, beside the same profile without them."""

import random
from pathlib import Path

from harness import SYMPROF, pprof
from harness.made_up_timelines import timed_process

from ..measuring import compare, table, times

EVENTS, THREADS, STACKS, PERIOD_US = 1_000_000, 20, 500, 1000


def write_profiles() -> tuple[Path, Path]:
    chance = random.Random(1)
    stacks = [
        ";".join(["main", *(f"function_{chance.randrange(4**n)}" for n in range(1, 6))])
        for _ in range(STACKS)
    ]
    rows = [(tid, stack, 0, 0) for tid in range(1, THREADS + 1) for stack in stacks]
    profile = timed_process(1, rows, seconds=EVENTS / THREADS * PERIOD_US / 1e6)
    for sample in profile.samples:
        sample.events.clear()
    for number in range(EVENTS):
        tick, thread = divmod(number, THREADS)
        sample = profile.samples[thread * STACKS + chance.randrange(STACKS)]
        sample.events.append(pprof.Event(tick * PERIOD_US, PERIOD_US * 1000))
    for sample in profile.samples:
        sample.values = [len(sample.events), len(sample.events) * PERIOD_US * 1000]
    timed = profile.write(Path("timed.prof"))
    profile.timeline = None
    for sample in profile.samples:
        sample.events.clear()
    return profile.write(Path("plain.prof")), timed


def measure(rounds: int) -> None:
    plain, timed = write_profiles()
    commands = {"--text, without events": [SYMPROF, "--text", plain]}
    for flags in "--text", "--text --from=10 --to=20", "--proto", "--trace-events", "--firefox":
        commands[flags] = [SYMPROF, *flags.split(), timed]
    usages = compare(commands, rounds)
    first = next(iter(usages.values()))
    rows = [
        [
            name,
            f"{usage.seconds:.3f} s",
            times(usage.seconds / first.seconds),
            f"{usage.peak_bytes / 2**20:.1f} MB",
        ]
        for name, usage in usages.items()
    ]
    table(f"Reports on {EVENTS:,} events", ["Run", "Time", "Ratio", "Peak memory"], rows)
