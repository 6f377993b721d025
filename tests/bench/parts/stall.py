"""The longest stall of a program whose profile is on a busy or frozen disk, at 250 Hz."""

import contextlib
import time
from pathlib import Path
from typing import Callable, ContextManager, Iterator

from harness import mounts, start

from ..measuring import build, interleave, table
from ..profilers import GPERFTOOLS, NO_PROFILER, SAMPLER, Preloaded, Profiler

FREQUENCY = 250
RUN_MS = 2000
TROUBLE_SECONDS = 1
Trouble = Callable[[Path], ContextManager[None]]


@contextlib.contextmanager
def heavy_writeback(disk: Path) -> Iterator[None]:
    """Fills the journal and the queue, and has the live file written out again and again."""
    fill = "dd if=/dev/zero of=junk bs=1M count=128 conv=fsync status=none"
    with start("sh", "-c", f"while {fill}; do :; done", cwd=disk):
        with start("sh", "-c", "while sync --file-system .; do sleep 0.02; done", cwd=disk):
            yield


TROUBLES: dict[str, Trouble] = {
    "Idle disk": lambda _: contextlib.nullcontext(),
    "Heavy writeback": heavy_writeback,
    f"Frozen for {TROUBLE_SECONDS} s": mounts.frozen,
}


def longest_stall_ms(profiler: Profiler, trouble: Trouble, disk: Path) -> float:
    settings = profiler.environment(FREQUENCY)
    with start(build("longest_stall"), RUN_MS, env=settings, cwd=disk) as process:
        assert process.stdout.readline() == "ready\n"
        time.sleep(0.3)
        with trouble(disk):
            time.sleep(TROUBLE_SECONDS)
        return float(process.communicate(timeout=60)[0])


def measure(rounds: int) -> None:
    with mounts.private_namespace():
        disk, memory = mounts.disk(Path("disk"), 512), mounts.memory(Path("memory"))
        settings = {"CPUPROFILE_LIVE_DIR": str(memory)}
        apart = Preloaded("libsampler, live store in memory", SAMPLER.library, settings)
        profilers = (NO_PROFILER, SAMPLER, apart, GPERFTOOLS)
        columns = [
            interleave(profilers, lambda one: longest_stall_ms(one, trouble, disk), rounds)
            for trouble in TROUBLES.values()
        ]
    rows = [[one.name, *(f"{max(column[one]):.1f} ms" for column in columns)] for one in profilers]
    table("Longest stall in any round", ["Profiler", *TROUBLES], rows)
