"""Runs programs under the library, and reads back what it wrote."""

import contextlib
import functools
import os
import resource
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from . import pprof
from .commands import require_program, run, start, symprof
from .compiling import compile_program
from .paths import LIBRARY, SHARED_PROGRAMS, TESTS
from .skips import skip_as_forbidden

OUTPUT = Path("out.prof")
LIVE = Path("out.prof.live")
FLAGS = ("-O2", "-g", "-Wl,-z,now")
NOBODY = 65534
# One setting for each kind of clock.
MODES = {"250Hz": {}, "4000Hz": {"frequency": 4000}, "wall": {"realtime": 1}}
# The wrappers are in force even where no profile is ever started.
MODES_AND_IDLE = {**MODES, "idle": {"CPUPROFILE": None}}


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    cpu_seconds: float  # the kernel's figure for the whole process tree
    elapsed_seconds: float

    @functools.cached_property
    def profile(self):
        return read()

    @property
    def lines(self):
        return self.stdout.splitlines()

    @property
    def complaint(self):
        """The library's message, which must be all that is on stderr, and one line."""
        assert self.stderr.startswith("libsampler: ") and self.stderr.count("\n") == 1
        return self.stderr


def program(source, *flags, **options):
    return compile_program(source, flags=[*FLAGS, *flags], **options)


def host(name, *flags):
    (source,) = (TESTS / "hosts").glob(f"{name}.c*")
    return compile_program(source, flags=[*FLAGS, *flags])


def script(steps, *flags):
    """Returns the command for `steps`; programs/script.c lists them."""
    return [program(SHARED_PROGRAMS / "script.c", *flags), *steps.split()]


def refusing(call):
    """Returns a prefix under which a system call fails; programs/refuse.c lists them."""
    return [program(SHARED_PROGRAMS / "refuse.c"), call]


def as_pid_1():
    """Returns a prefix that runs a command first in a pid namespace, as containers do."""
    prefix = [require_program("unshare"), "--pid", "--fork", "--mount-proc"]
    if run(*prefix, "true", check=False).returncode != 0:
        skip_as_forbidden("pid namespaces")
    return prefix


def environment(**settings):
    """`frequency=1` stands for CPUPROFILE_FREQUENCY=1. Capitals are kept, and None unsets."""
    named = {k if k.isupper() else f"CPUPROFILE_{k.upper()}": v for k, v in settings.items()}
    merged = {"LD_PRELOAD": LIBRARY, "CPUPROFILE": OUTPUT, **named}
    return {name: value for name, value in merged.items() if value is not None}


def _children_cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def profiled(command, prefix=(), check=True, timeout=60, **settings):
    """Runs `command` with the library preloaded. The programs in `prefix` run without it."""
    words = [f"{name}={value}" for name, value in environment(**settings).items()]
    cpu, began = _children_cpu_seconds(), time.monotonic()
    result = run(*prefix, "env", *words, *command, check=check, timeout=timeout)
    used = (_children_cpu_seconds() - cpu, time.monotonic() - began)
    return Run(result.returncode, result.stdout, result.stderr, *used)


def unharmed(command, prefix=(), timeout=30, **settings):
    """Like `profiled`, for a program that checks itself and prints "ok"."""
    __tracebackhide__ = True
    result = profiled(command, prefix, check=False, timeout=timeout, **settings)
    if (result.status, result.stdout, result.stderr) != (0, "ok\n", ""):
        alone = run(*prefix, *command, check=False, timeout=timeout)
        pytest.fail(f"{result}\nwithout the library: {alone}", pytrace=False)
    return result


def by_api(steps, **options):
    """Runs a script with the library loaded, but CPUPROFILE unset."""
    return profiled(script(steps), CPUPROFILE=None, **options)


@contextlib.contextmanager
def paused(steps, **settings):
    """Yields a script's process once it has reached its `pause` step; see `resume`."""
    with start(*script(steps), env=environment(**settings), stdin=-1) as process:
        while (line := process.stdout.readline()) != "paused\n":
            assert line, f"ended before its pause: {process.stderr.read()}"
        yield process


def resume(process):
    """Lets a paused script finish, and returns its stderr."""
    _, stderr = process.communicate("\n", timeout=60)
    assert process.returncode == 0, stderr
    return stderr


def read(path=OUTPUT, *options):
    """Returns a run's profile, descendants included, with names."""
    return pprof.read(symprof("--proto", *options, path, binary=True).stdout)


def report(*options):
    """Returns symprof's text report with its notes, as one line."""
    result = symprof(*options, OUTPUT)
    return " ".join((result.stdout + result.stderr).split())


def files():
    return sorted(os.listdir())


def seconds(profile, keep=lambda _: True):
    return profile.total(keep) / 1e9


def under(*functions):
    """Selects the samples that hold all of `functions`, in that order from the leaf outward."""

    def holds_all(sample):
        names = iter(sample.names)
        return all(function in names for function in functions)

    return holds_all


def labelled(**labels):
    return lambda sample: all(sample.labels.get(key) == value for key, value in labels.items())


def in_module(name):
    """Selects by the start of a file's name; a folder may be called libsampler too."""
    return lambda sample: any(
        at.mapping and os.path.basename(at.mapping.path).startswith(name) for at in sample.stack
    )


def share(profile, keep, among=lambda _: True):
    return profile.total(lambda sample: among(sample) and keep(sample)) / profile.total(among)


@dataclass
class OrdinaryUser:
    """Runs programs as nobody if we are root; they are copied, as the build may be private."""

    folder: Path

    @functools.cached_property
    def library(self):
        return shutil.copy(LIBRARY, self.folder)

    @property
    def prefix(self):
        identity = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return [require_program("setpriv"), *identity] if os.geteuid() == 0 else []

    def profiled(self, command, prefix=(), **settings):
        command = [shutil.copy(command[0], self.folder), *command[1:]]
        return profiled(command, [*prefix, *self.prefix], LD_PRELOAD=self.library, **settings)
