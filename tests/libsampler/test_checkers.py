"""Valgrind and the sanitizers find in a profiled program just what they find without us."""

import platform
from pathlib import Path

import pytest

from harness import SHARED_PROGRAMS, compile_source, require_program, run
from harness.commands import SANITIZER_STATUS
from harness.heap_runs import EXACT_BESIDE_CPU, HEAP_OUTPUT, fact_values, figures
from harness.profiled import MODES, profiled, program, read, seconds, under
from harness.tolerance import assert_work

PROGRAMS = Path(__file__).parent / "programs"
STEPS = "thread beta=100 end alpha=100 join fork delta=100 end".split()
every_mode = pytest.mark.parametrize("mode", MODES)


@pytest.fixture
def prefix():
    """Older sanitizers cannot cope with the address randomization of newer kernels."""
    fixed = ["setarch", platform.machine(), "--addr-no-randomize"]
    return fixed if run(*fixed, "true", check=False).returncode == 0 else []


def profile_under_valgrind(command, **settings):
    valgrind = [require_program("valgrind"), "-q", "--error-exitcode=9", "--trace-children=yes"]
    valgrind.append("--fair-sched=yes")  # or a thread that spins keeps all others from running
    result = profiled(command, valgrind, check=False, **settings)
    assert (result.status, result.stderr[:3000]) == (0, "")
    return result.profile


@every_mode
def test_valgrind_reports_nothing(mode):
    # Valgrind runs one thread at a time, so one look by the watcher can outlast many ticks.
    steps = [step.replace("=100", "=500") for step in STEPS]
    profile = profile_under_valgrind([program(SHARED_PROGRAMS / "script.c"), *steps], **MODES[mode])
    # Valgrind holds signals back for a while, so the seconds may go to a neighbour.
    for function in ("alpha", "beta", "delta"):
        assert seconds(profile, under(function, "take_steps")) > 0, function


@every_mode
def test_valgrind_says_nothing_of_a_walk_on_an_unknown_stack(mode):
    profile = profile_under_valgrind([program(PROGRAMS / "one_coroutine.c")], **MODES[mode])
    assert seconds(profile, under("coroutine")) > 0


@every_mode
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
class TestThreadSanitizer:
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


class TestHeapLibrary:
    STEPS = "hold=5 thread hold=5 release end join fork hold=5 release end alpha=50".split()

    def assert_counted_or_explained(self):
        if not fact_values("allocator_error"):
            assert figures(read(HEAP_OUTPUT), under("hold"))[:2] == (15, 1500)

    def test_valgrind_reports_nothing(self):
        command = [program(SHARED_PROGRAMS / "script.c"), *self.STEPS]
        assert seconds(profile_under_valgrind(command, **EXACT_BESIDE_CPU)) > 0
        self.assert_counted_or_explained()

    @pytest.mark.parametrize("sanitizer", ["address", "thread"])
    @pytest.mark.parametrize("compiler", ["gcc", "clang"])
    def test_a_sanitizer_reports_nothing(self, compiler, sanitizer, prefix):
        script = program(SHARED_PROGRAMS / "script.c", f"-fsanitize={sanitizer}", compiler=compiler)
        result = profiled([script, *self.STEPS, "release"], prefix, check=False, **EXACT_BESIDE_CPU)
        assert (result.status, result.stderr) == (0, "")
        assert_work(result.profile, alpha=0.05)
        self.assert_counted_or_explained()

    @pytest.mark.parametrize("compiler", ["gcc", "clang"])
    def test_a_use_after_free_is_still_reported(self, compiler, prefix):
        text = "#include <stdlib.h>\nint main(void) { char *p = malloc(1); free(p); return *p; }"
        faulty = compile_source(text, flags=["-g", "-fsanitize=address"], compiler=compiler)
        result = profiled([faulty], prefix, check=False, **EXACT_BESIDE_CPU)
        assert result.status == SANITIZER_STATUS and "heap-use-after-free" in result.stderr
