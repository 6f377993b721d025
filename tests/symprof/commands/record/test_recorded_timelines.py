"""Stretches of real recordings of a program whose phases are known."""

from datetime import datetime, timezone
from pathlib import Path

import pytest

from harness import compile_program, pprof, run
from harness.recording import RECORD, RECORD_HEAP
from harness.report_reading import MS, refusal, report

PHASE_NS = 300 * MS


@pytest.fixture(scope="module")
def program():
    return compile_program(Path(__file__).parent / "programs/phases.c")


def record(*arguments):
    """Returns the clock time between the phases."""
    command = RECORD_HEAP if "--heap" in arguments else RECORD
    milliseconds = float(run(*command, *arguments, check=False).stdout)
    return datetime.fromtimestamp(milliseconds / 1000, timezone.utc).isoformat()


def phases(*flags):
    costs = {node["name"]: node["cum"] for node in report(*flags, "out.prof")["nodes"]}
    return costs.get("first", 0), costs.get("second", 0)


@pytest.mark.parametrize("flags", [[], ["--wall"], ["--heap"]], ids=["cpu", "wall", "heap"])
@pytest.mark.parametrize("ending", [[], ["kill"]], ids=["normal", "killed"])
def test_each_phase_lies_in_its_own_stretch(program, flags, ending):
    between = record(*flags, "--", program, *ending)
    first, second = phases("--from=0")
    assert min(first, second) > PHASE_NS / 3
    # What a thread ran after its last sample has no event, and the watcher may look late.
    assert phases(f"--to={between}") == (pytest.approx(first, abs=PHASE_NS / 4), 0)
    assert phases(f"--from={between}") == (pytest.approx(0, abs=PHASE_NS / 4), second)


def test_the_bound_keeps_the_newest_events_and_whole_sums(program):
    record("--timeline-events=10", "--", program)
    whole = report("out.prof")
    assert whole["total"] > PHASE_NS and whole["timeline_from_ns"] > PHASE_NS
    assert "whole only from" in refusal("--to=0.1", "out.prof")


def test_the_timeline_can_be_turned_off(program):
    run(*RECORD, "--no-timeline", "--", program, env={"CPUPROFILE_TIMELINE": 1})
    assert pprof.read("out.prof").timeline is None
