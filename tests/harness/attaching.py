"""Programs to attach to, and symprof record -p on them. Only a test's own processes are sampled."""

import contextlib
import functools
import math
import os
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Sequence

import pytest

from . import BUILD, SHARED_PROGRAMS, SYMPROF, compile_program, compile_source, pprof
from . import require_program, run, start
from .profiled import OrdinaryUser
from .real_programs import WORKLOADS
from .recording import wait_for
from .skips import skip_as_forbidden
from .tolerance import SIGMAS

PROBE = r"""
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct perf_event_attr attr = {.size = sizeof attr, .type = argv[1][0] != 'h',
                                   .exclude_kernel = argv[1][0] != 'k', .sample_period = 1000000};

    return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0;
}
"""


def allows(what: str, user: Sequence[str] = ()) -> bool:
    """Whether samples of `user` or `kernel` code, or `hardware` counters, can be had."""
    probe = compile_source(PROBE, "perf_probe.c")
    return run(*user, shutil.copy(probe, ".") if user else probe, what, check=False).returncode == 0


def require_perf(what: str = "user", user: Sequence[str] = ()) -> None:
    if not allows(what, user):
        skip_as_forbidden(f"perf events in {what} code")


def require_kernel_names() -> None:
    require_perf("kernel")
    with contextlib.suppress(OSError), open("/proc/kallsyms") as symbols:
        if any(int(line.split()[0], 16) for line in symbols if " T " in line):
            return
    skip_as_forbidden("reading the kernel's addresses")


def require_readable_memory() -> None:
    """Of attach_target.c, which allows that where it can."""
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if scope.exists() and int(scope.read_text()) > 1:
        skip_as_forbidden("reading another process's memory")


def target(*flags: str, compiler: str = "gcc") -> Path:
    source = SHARED_PROGRAMS / "attach_target.c"
    return compile_program(source, flags=["-O2", "-g", *flags], name="target", compiler=compiler)


@functools.cache
def go_program() -> Path:
    program, cache = BUILD / "test-programs/work-go", BUILD / "test-programs/go-cache"
    command = [require_program("go"), "build", "-o", program, WORKLOADS / "work.go"]
    run(*command, env={"CGO_ENABLED": 0, "GOCACHE": cache, "GOFLAGS": None})
    return program


@dataclass
class Paused:
    """attach_target.c, at one of its `pause` steps."""

    process: subprocess.Popen
    figures: dict[str, float] = field(default_factory=dict)

    def await_pause(self) -> None:
        """Or its end."""
        while (line := self.process.stdout.readline()) not in ("paused\n", ""):
            name, value = line.split()
            self.figures[name] = float(value)
        assert line or self.process.wait() == 0, self.process.stderr.read()

    def resume(self) -> None:
        self.process.stdin.write("\n")
        self.process.stdin.flush()

    def go_on(self) -> None:
        self.resume()
        self.await_pause()


@contextlib.contextmanager
def paused(steps: str, program: Any = None, prefix: Sequence = (), **options) -> Iterator[Paused]:
    command = [*prefix, program or target(), *steps.split()]
    with start(*command, stdin=subprocess.PIPE, **options) as process:
        result = Paused(process)
        result.await_pause()
        yield result


@dataclass
class Recording:
    process: subprocess.Popen
    messages: str = ""

    def finish(self) -> pprof.Profile:
        self.messages += self.process.stderr.read()
        assert self.process.wait() == 0, self.messages
        return pprof.read("out.prof")

    def stop(self) -> pprof.Profile:
        self.process.send_signal(signal.SIGINT)
        return self.finish()


@contextlib.contextmanager
def attached(pid: int, *flags: Any, symprof: Sequence = (SYMPROF,)) -> Iterator[Recording]:
    """Yields once the recording has begun."""
    with start(*symprof, "record", "-p", pid, *flags) as process:
        recording = Recording(process)
        while "symprof: recording process" not in recording.messages:
            recording.messages += (line := process.stderr.readline())
            assert line, recording.messages
        yield recording


@dataclass
class Outcome:
    profile: pprof.Profile
    messages: str
    figures: dict[str, float]


def record_steps(
    steps: str, *flags: Any, before: str = "", symprof: Sequence = (SYMPROF,), **options: Any
) -> Outcome:
    """Attaches after the steps `before`, and for as long as `steps` take."""
    with paused(f"{before} pause 1 measure 0 {steps} measure 1 pause 1", **options) as running:
        with attached(running.process.pid, *flags, symprof=symprof) as recording:
            running.go_on()
            profile = recording.stop()
        running.go_on()
    return Outcome(profile, recording.messages, running.figures)


@contextlib.contextmanager
def as_ordinary_user() -> Iterator[tuple[list[str], list[str]]]:
    """Enters a folder that anyone can use. Yields a prefix for commands, and symprof under it."""
    previous = os.getcwd()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        os.chdir(folder)
        try:
            prefix = [*OrdinaryUser(Path(folder)).prefix, "env", f"TMPDIR={folder}"]
            require_perf(user=prefix)
            yield prefix, [*prefix, shutil.copy(SYMPROF, folder)]
        finally:
            os.chdir(previous)


@contextlib.contextmanager
def busy_program(name: str, prefix: Sequence = ()) -> Iterator[int]:
    """Yields the pid of sqlite3, redis-server or a static Go program, which works until the end."""
    with contextlib.ExitStack() as stack:
        if name == "sqlite3":
            query = (
                "with recursive n(x) as (select 1 union all select x + 1 from n) "
                "select count(distinct x % 10007), max(hex(x)) from n"
            )
            command = [require_program(name), ":memory:", query]
        elif name == "redis-server":
            command = [require_program(name), "--port", 0, "--unixsocket", "redis", "--save", ""]
        else:
            command = [shutil.copy(go_program(), ".")]
        process = stack.enter_context(start(*prefix, *command, stdin=subprocess.PIPE))
        if name == "redis-server":
            wait_for(Path("redis").exists)
            load = ["-s", "redis", "-t", "set", "-r", 1000, "-n", 2_000_000_000, "-q"]
            client = start(require_program("redis-benchmark"), *load, stdout=subprocess.DEVNULL)
            stack.enter_context(client)
        await_cpu_seconds(process.pid, 0.05)
        yield process.pid
    Path("redis").unlink(missing_ok=True)


def cpu_seconds_of(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)


def await_cpu_seconds(pid: int, seconds: float) -> None:
    end = cpu_seconds_of(pid) + seconds
    wait_for(lambda: cpu_seconds_of(pid) >= end)


def about(seconds: float) -> Any:
    """For one stretch of work in nanoseconds. Its samples miss what interrupts take, and a
    hypervisor can shift some to its neighbours."""
    return pytest.approx(seconds * 1e9, rel=0.1, abs=30e6)


def share_error(share: float, samples: int) -> float:
    return SIGMAS * math.sqrt(max(share * (1 - share), 1 / samples) / samples)


def is_cut(sample: pprof.Sample) -> bool:
    return any(name.startswith(("[truncated", "[frames omitted")) for name in sample.names)
