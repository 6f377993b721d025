"""Commands that keep real, unmodified programs busy for a second or more."""

from pathlib import Path

from . import TESTS, require_program, run

WORKLOADS = TESTS / "harness/workloads"
NAMES = ("sqlite3", "python3", "cc1plus")


def command_for(name: str, folder: Path = Path()) -> list[str]:
    """Each command is one process, whose first word is its binary. It may use `folder`."""
    if name == "sqlite3":
        return [require_program("sqlite3"), ":memory:", f".read '{WORKLOADS / 'work.sql'}'"]
    if name == "python3":
        return [require_program("/usr/bin/python3"), str(WORKLOADS / "work.py")]
    driver, source = require_program("g++"), str(folder / "work.ii")
    run(driver, "-E", "-O2", WORKLOADS / "work.cc", "-o", source)
    compiler = run(driver, "-print-prog-name=cc1plus").stdout.strip()
    return [compiler, "-quiet", "-O2", "-fpreprocessed", source, "-o", str(folder / "work.s")]
