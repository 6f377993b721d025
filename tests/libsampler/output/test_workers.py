"""A daemon's forked workers end normally, leave small files, and do not vanish unexplained."""

import os
from pathlib import Path

import pytest

from harness.profiled import MODES, NOBODY, files, profiled, program, report, seconds, under
from harness.profiled import unharmed
from harness.skips import root_only
from harness.tolerance import assert_parts

PROGRAMS = Path(__file__).parent / "programs"
every_mode = pytest.mark.parametrize("mode", MODES)
# A worker's few stacks and modules take about a quarter of this.
SMALL = 16 << 10


def workers(*arguments):
    return [program(PROGRAMS / "workers.c"), *arguments]


def assert_ended_normally_in_small_files():
    sizes = [os.path.getsize(name) for name in files() if name != "out.prof"]
    assert sizes and max(sizes) <= SMALL
    assert "did not end normally" not in report()


@every_mode
@pytest.mark.parametrize("end", ["_exit", "_Exit", "quick_exit"])
def test_a_worker_that_skips_the_exit_handlers_has_ended_normally(end, mode):
    profile = unharmed(workers(5, 60_000, end), **MODES[mode]).profile
    assert_parts(profile, [("worker", 0.3, 5)], may_exceed=mode == "wall")
    assert_ended_normally_in_small_files()


@pytest.mark.parametrize("mode", ["250Hz", "wall"])
def test_3000_brief_workers(mode):
    profile = unharmed(workers(3000, 500, "_exit"), timeout=120, **MODES[mode]).profile
    assert seconds(profile, under("worker")) > 0
    assert_ended_normally_in_small_files()


@root_only
@every_mode
@pytest.mark.parametrize("reaping", [[], ["ignore"]], ids=["waited for", "ignored"])
def test_workers_that_may_not_write_to_the_folder(reaping, mode, ordinary_user):
    """Their time is in the profile, or else a note names the folder and blames nothing else."""
    os.chmod(ordinary_user.folder, 0o755)
    result = profiled(workers(3, 100_000, "exit", NOBODY, *reaping), **MODES[mode])
    assert result.stdout == "ok\n"
    if seconds(result.profile, under("worker")):
        assert_parts(result.profile, [("worker", 0.3, 3)], may_exceed=mode == "wall")
    else:
        notes = report().partition("Note:")[2]
        assert str(ordinary_user.folder) in notes
        for wrong_cause in ("ended too soon", "many brief ones", "mostly waiting"):
            assert wrong_cause not in notes
