"""Runs commands with a time limit, in an environment that holds no profiler settings."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
from typing import Any, Iterator, Mapping, Optional

import pytest

from .paths import SYMPROF

FOREIGN_PREFIXES = (
    "CPUPROFILE",
    "DEBUGINFOD_",
    "FLUX_",
    "HEAPPROFILE",
    "HEAP_PROFILE_",
    "LD_PRELOAD",
    "MAKEFLAGS",
    "MAKELEVEL",
    "MFLAGS",
    "MV2_",
    "OMPI_",
    "PALS_",
    "PMI_",
    "PMIX_",
    "PPROF_",
    "SLURM_",
    "TORCHELASTIC_",
    "WALLPROFILE",
)
# No test expects this status, so a sanitizer's report never passes for a refusal.
SANITIZER_STATUS = 99
Settings = Optional[Mapping[str, Any]]


def clean_environment(extra: Settings = None) -> dict[str, str]:
    """Returns the environment plus `extra`, in which a value of None removes a variable."""
    merged = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN_PREFIXES)}
    merged["LC_ALL"] = "C.UTF-8"
    merged["ASAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}"
    merged["TSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}"
    merged["UBSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1"
    merged.update(extra or {})
    return {key: str(value) for key, value in merged.items() if value is not None}


@contextlib.contextmanager
def start(
    *command: Any, env: Settings = None, binary: bool = False, **options: Any
) -> Iterator[subprocess.Popen]:
    """Starts a command in a process group of its own, which is killed when the block ends."""
    defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    if not binary:
        defaults.update(encoding="utf-8", errors="surrogateescape")
    with subprocess.Popen(
        [str(word) for word in command],
        env=clean_environment(env),
        start_new_session=True,
        **{**defaults, **options},
    ) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def run(
    *command: Any, check: bool = True, timeout: float = 120, input: Any = None, **options: Any
) -> subprocess.CompletedProcess:
    """Runs a command to its end, with the options of `start` and of Popen.

    Fails the test if it hangs, or, with `check`, if its status is not zero.
    """
    shown = shlex.join(str(word) for word in command)
    if input is not None:
        options["stdin"] = subprocess.PIPE
    with start(*command, **options) as process:
        try:
            stdout, stderr = process.communicate(input, timeout)
        except subprocess.TimeoutExpired as expired:
            pytest.fail(f"still running after {timeout} s: {shown}\n{expired.stderr}")
    status = process.returncode
    if check and status != 0:
        pytest.fail(f"status {status}: {shown}\n{str(stdout)[-4000:]}\n{str(stderr)[-8000:]}")
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def symprof(*arguments: Any, **options: Any) -> subprocess.CompletedProcess:
    """Runs symprof. A crash or a sanitizer's report fails the test even without `check`."""
    result = run(SYMPROF, *arguments, **options)
    assert result.returncode >= 0 and result.returncode != SANITIZER_STATUS, result.stderr
    return result


def require_program(name: str) -> str:
    """Returns the path of an outside program, or skips the test."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")
