"""Runs the chosen benchmarks, or all of them, and prints their tables as Markdown."""

import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import pytest

from . import parts


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"Linux {platform.release()}, {' '.join(platform.libc_ver())}; "
        f"load average {os.getloadavg()[0]:.1f} at the start."
    )


def run_part(part: ModuleType, rounds: int) -> bool:
    with tempfile.TemporaryDirectory(prefix="sampler-bench-") as folder:
        os.chdir(folder)
        try:
            part.measure(rounds)
        except pytest.skip.Exception as reason:
            print(f"\nSkipped {part.__name__}: {reason}")
        except pytest.fail.Exception as reason:
            print(f"\nFailed {part.__name__}: {reason}", file=sys.stderr)
            return False
    return True


def main() -> int:
    known = {
        name: importlib.import_module(f"{parts.__name__}.{name}")
        for _, name, _ in pkgutil.iter_modules(parts.__path__)
    }
    parser = argparse.ArgumentParser(
        prog="make bench BENCH=",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:14}{part.__doc__}" for name, part in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each contender (5)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(known):
        parser.error(f"no part named {', '.join(unknown)}; there are {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    print(describe_machine(), flush=True)
    finished = [run_part(known[name], options.rounds) for name in options.parts or known]
    return 0 if all(finished) else 1


sys.exit(main())
