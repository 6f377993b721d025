"""CPU time that wall-clock mode spends on sleeping threads, at its default rate."""

from ..measuring import build, medians, table
from ..profilers import SAMPLER

SECONDS = 2
DEFAULT_RATE = 100


def share_of_a_core(threads: int) -> float:
    command = [build("idle_threads"), threads, 0, SECONDS]
    return float(SAMPLER.run(DEFAULT_RATE, *command, CPUPROFILE_REALTIME=1).split()[1]) / SECONDS


def measure(rounds: int) -> None:
    shares = medians((10, 100, 1000), share_of_a_core, rounds)
    rows = [[threads, f"{share:.2%}"] for threads, share in shares.items()]
    table(f"Wall-clock mode at {DEFAULT_RATE} Hz", ["Sleeping threads", "Share of a core"], rows)
