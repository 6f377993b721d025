"""symprof's time and memory beside go tool pprof and google-pprof."""

from pathlib import Path

from harness import SYMPROF, compile_program, public_profiles, require_program, run

from ..measuring import compare, usage_table
from ..profilers import GPERFTOOLS, OUTPUT


def compare_lines(rounds: int) -> None:
    peer = require_program("google-pprof")
    program = compile_program("tests/bench/programs/many_templates.cc", flags=["-O2", "-g"])
    # The legacy format is the one that both tools read.
    GPERFTOOLS.run(250, program)
    arguments = ["--text", "--lines", program, OUTPUT]
    usages = compare({"symprof": [SYMPROF, *arguments], "google-pprof": [peer, *arguments]}, rounds)
    size = program.stat().st_size / 2**20
    usage_table(f"--text --lines on a C++ program of {size:.0f} MB", usages, "peer ÷ symprof")


def compare_large_profile(rounds: int) -> None:
    # Run directly, so that the go command's own start is not charged to it.
    peer = Path(run(require_program("go"), "tool", "-n", "pprof").stdout.strip())
    profile = public_profiles() / "internal/proftest/testdata/large.cpu"
    commands = {"symprof": [SYMPROF, "--text", profile], "go tool pprof": [peer, "-top", profile]}
    usage_table("--text on large.cpu", compare(commands, rounds), "peer ÷ symprof")


def measure(rounds: int) -> None:
    compare_lines(rounds)
    compare_large_profile(rounds)
