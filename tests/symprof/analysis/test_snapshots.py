"""Comparisons of one run with itself at another moment."""

import math
from subprocess import PIPE

import pytest

from harness import start, symprof
from harness.made_up_files import process
from harness.recording import RECORD, burner
from harness.report_reading import PERIOD, report


@pytest.mark.parametrize("option", ["--diff_base", "--base"])
def test_snapshots_subtract_exactly(save, option):
    early, late = save(process(5, "f", 10000), "early"), save(process(5, "f", 10010), "late")
    result = report(f"{option}={early}", late)
    assert (result["selected"], result["selected_error"]) == (10 * PERIOD, 0)
    assert (result["noise"], result["verdict"]) == ("none", "interval")
    assert result["nodes"][0]["significant"]
    assert result["headline"] == "40ms more than early, an earlier snapshot of the same run"
    assert "40ms less than late, a later" in report(f"{option}={late}", early)["headline"]
    text = symprof(f"{option}={early}", late).stdout
    assert "subtract exactly" in text and not {"±", "~"} & set(text)


def test_a_profile_compared_with_itself(save):
    same = save(process(5, "f"), "same")
    assert report(f"--diff_base={same}", same)["headline"].endswith("the very same samples")


@pytest.mark.parametrize("other", [dict(run="cd34"), dict(start=10**9), dict(pid=6)])
def test_other_runs_and_windows_are_independent(save, other):
    old, new = save(process(5, "f", 100)), save(process(**{"pid": 5, **other}, function="f"))
    assert report(f"--diff_base={old}", new)["noise"] == "sampling"


def test_a_later_snapshot_may_have_more_processes(save):
    early, late = save(process(5, "f", 100)), [save(process(pid, "f")) for pid in (5, 6)]
    result = report(f"--diff_base={early}", "--tagfocus=pid=6", *late)
    assert (result["noise"], result["selected"]) == ("none", 200 * PERIOD)


def test_scaled_snapshots_count_shared_samples_once(save):
    early, late = save(process(5, "f", 300)), save(process(5, "f", 400))
    for old, new, variance in (early, late, 300 / 16 + 100 * 9 / 16), (late, early, 300 / 9 + 100):
        error = report(f"--diff_base={old}", "--normalize", new)["selected_error"]
        assert error == pytest.approx(1.96 * math.sqrt(variance) * PERIOD)


def test_snapshots_of_a_running_program(tmp_path):
    steps = ["burn", 100, "say", "a", "read", 0, "later", 100, "say", "b", "read", 0]
    with start(*RECORD, "-o", "out", burner(), *steps, cwd=tmp_path, stdin=PIPE) as recording:
        for name in "ab":
            recording.stdout.readline()
            symprof("--proto", "-o", name, "out", cwd=tmp_path)
            print(file=recording.stdin, flush=True)
        assert recording.wait(60) == 0
    for later in "b", "out":
        result = report("--diff_base=a", later, cwd=tmp_path)
        changes = {node["name"]: node["cum"] for node in result["nodes"]}
        assert result["noise"] == "none" and changes["burn"] == 0 < changes["later"]
