"""symprof record -p beside perf record --call-graph dwarf: cost, time to a report, size, memory."""

import contextlib
import os
import re
import signal
import statistics
import subprocess
import time
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from harness import SYMPROF, pprof, require_program, run, start
from harness.attaching import attached, await_cpu_seconds, busy_program, is_cut, require_perf
from harness.profiled import share
from harness.real_programs import command_for

from ..measuring import interleave, table, times

FREQUENCY, SECONDS = 1000, 5
# Large enough for whole stacks. Go has no unwind data, so perf's stacks of it are never whole.
PERF_COPIES = {"sqlite3": 16384, "redis-server": 8192, "go": 8192}
OWN, PEER, NOBODY = "symprof record -p", "perf record -p", "no profiler"


@dataclass(frozen=True)
class Figures:
    seconds_to_report: float
    file_bytes: int
    whole: float = 0


def recorder(contender: str, name: str, pid: int) -> list[Any]:
    if contender == OWN:
        return [SYMPROF, "record", f"--frequency={FREQUENCY}", "-p", pid]
    event = ["-e", "task-clock", "-F", FREQUENCY, "--call-graph", f"dwarf,{PERF_COPIES[name]}"]
    return [require_program("perf"), "record", "-q", "-N", *event, "-o", "perf.data", "-p", pid]


def await_events(process: subprocess.Popen) -> None:
    while "[perf_event]" not in Path(f"/proc/{process.pid}/maps").read_text():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    time.sleep(0.5)


def record_and_report(contender: str, name: str) -> Figures:
    output = Path("out.prof" if contender == OWN else "perf.data")
    report = [SYMPROF, "--cum"] if contender == OWN else ["perf", "report", "--stdio", "-i"]
    output.unlink(missing_ok=True)
    with busy_program(name) as pid, start(*recorder(contender, name, pid)) as process:
        await_events(process)
        await_cpu_seconds(pid, SECONDS - 0.5)
        began = time.monotonic()
        process.send_signal(signal.SIGINT)
        process.communicate()
        seconds = time.monotonic() - began
    began = time.monotonic()
    run(*report, output, timeout=1800)
    seconds += time.monotonic() - began
    if contender != OWN:
        return Figures(seconds, output.stat().st_size)
    broken = share(pprof.read(output), lambda s: is_cut(s) or s.leaf.startswith("["))
    return Figures(seconds, output.stat().st_size, 1 - broken)


def slowdowns() -> dict[str, float]:
    """Three copies of sqlite3 do the same work on one core, so that a drift hits them alike."""
    program, database, query = command_for("sqlite3")
    with contextlib.ExitStack() as stack:
        targets = {}
        for contender in NOBODY, OWN, PEER:
            command = ["taskset", "-c", min(os.sched_getaffinity(0)), program, database]
            targets[contender] = stack.enter_context(start(*command, stdin=subprocess.PIPE))
        for contender in OWN, PEER:
            command = recorder(contender, "sqlite3", targets[contender].pid)
            await_events(stack.enter_context(start(*command)))
        for process in targets.values():
            process.stdin.write(f"{query}\n")
            process.stdin.close()
        usages = {key: os.wait4(process.pid, 0)[2] for key, process in targets.items()}
    return {key: sum(usage[:2]) / sum(usages[NOBODY][:2]) - 1 for key, usage in usages.items()}


def memory_over_time() -> list[str]:
    """With a timeline that is full after the first reading."""
    readings = []
    with busy_program("sqlite3") as pid, attached(pid, "--timeline-events=2000") as recording:
        for seconds in SECONDS, 3 * SECONDS, 8 * SECONDS:
            await_cpu_seconds(pid, seconds)
            status = Path(f"/proc/{recording.process.pid}/status").read_text()
            readings.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]))
        recording.stop()
    return [f"{kilobytes / 1024:.1f} MB" for kilobytes in readings]


def measure(rounds: int) -> None:
    require_perf()
    runs = [slowdowns() for _ in range(4 * rounds)]
    rows = []
    for contender in OWN, PEER:
        values = [each[contender] for each in runs]
        error = statistics.stdev(values) / len(values) ** 0.5
        rows.append([contender, f"{statistics.mean(values):+.2%} ± {error:.2%}"])
    table(f"CPU time added to sqlite3 at {FREQUENCY} Hz", ["Profiler", "Added"], rows)

    rows = []
    for name in PERF_COPIES:
        results = interleave((OWN, PEER), lambda each: record_and_report(each, name), rounds)
        own, peer = (
            Figures(*map(statistics.median, zip(*map(astuple, results[each]))))
            for each in (OWN, PEER)
        )
        rows.append(
            [
                name,
                f"{own.whole:.2%}",
                f"{own.seconds_to_report:.2f} s",
                times(peer.seconds_to_report / own.seconds_to_report),
                f"{own.file_bytes / 1e3:,.0f} kB",
                times(peer.file_bytes / own.file_bytes),
            ]
        )
    header = ["Program", "Whole stacks", "To a report", "perf ÷ symprof", "File", "perf ÷ symprof"]
    table(f"A recording of {SECONDS} s of CPU time", header, rows)
    header = ["After", *(f"{count * SECONDS} s" for count in (1, 4, 12))]
    table("Peak memory of symprof", header, [[OWN, *memory_over_time()]])
