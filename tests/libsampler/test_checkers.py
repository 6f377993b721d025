"""Valgrind and ThreadSanitizer find in a profiled program just what they find without us."""

import platform
from pathlib import Path

import pytest

from harness import SHARED_PROGRAMS, require_program, run
from harness.commands import SANITIZER_STATUS
from harness.profiled import MODES, profiled, program, seconds, under
from harness.tolerance import assert_work

PROGRAMS = Path(__file__).parent / "programs"
STEPS = "thread beta=100 end alpha=100 join fork delta=100 end".split()
every_mode = pytest.mark.parametrize("mode", MODES)


def profile_under_valgrind(command, mode):
    valgrind = [require_program("valgrind"), "-q", "--error-exitcode=9", "--trace-children=yes"]
    valgrind.append("--fair-sched=yes")  # or a thread that spins keeps all others from running
    result = profiled(command, valgrind, check=False, **MODES[mode])
    assert (result.status, result.stderr[:3000]) == (0, "")
    return result.profile


@every_mode
def test_valgrind_reports_nothing(mode):
    # Valgrind runs one thread at a time, so one look by the watcher can outlast many ticks.
    steps = [step.replace("=100", "=500") for step in STEPS]
    profile = profile_under_valgrind([program(SHARED_PROGRAMS / "script.c"), *steps], mode)
    # Valgrind holds signals back for a while, so the seconds may go to a neighbour.
    for function in ("alpha", "beta", "delta"):
        assert seconds(profile, under(function, "take_steps")) > 0, function


@every_mode
def test_valgrind_says_nothing_of_a_walk_on_an_unknown_stack(mode):
    profile = profile_under_valgrind([program(PROGRAMS / "one_coroutine.c")], mode)
    assert seconds(profile, under("coroutine")) > 0


@every_mode
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
class TestThreadSanitizer:
    @pytest.fixture
    def prefix(self):
        """Older sanitizers cannot cope with the address randomization of newer kernels."""
        fixed = ["setarch", platform.machine(), "--addr-no-randomize"]
        return fixed if run(*fixed, "true", check=False).returncode == 0 else []

    def test_a_clean_program(self, compiler, mode, prefix):
        script = program(SHARED_PROGRAMS / "script.c", "-fsanitize=thread", compiler=compiler)
        steps = [*STEPS, *"fork thread nap=1 end join end".split()]
        result = profiled([script, *steps], prefix, check=False, timeout=20, **MODES[mode])
        assert (result.status, result.stderr) == (0, "")
        assert_work(result.profile, alpha=0.1, beta=0.1, delta=0.1)

    def test_a_race_is_still_reported(self, compiler, mode, prefix):
        racer = program(PROGRAMS / "data_race.c", "-fsanitize=thread", compiler=compiler)
        result = profiled([racer], prefix, check=False, timeout=20, **MODES[mode])
        assert (result.status, result.stdout) == (SANITIZER_STATUS, "ok\n"), result.stderr
        assert result.stderr.count("WARNING") == 1 and "'contested'" in result.stderr
