"""symprof record, started several times with one output name."""

import contextlib
import os
from subprocess import PIPE

from harness import pprof, start, symprof
from harness.recording import RECORD, burner, milliseconds, record
from harness.report_reading import report


def as_rank(rank, ranks=2):
    return {"PMI_RANK": rank, "PMI_SIZE": ranks}


@contextlib.contextmanager
def waiting_recording(ms, env=None):
    steps = ["burn", ms, "say", "ready", "read", 0]
    with start(*RECORD, "-o", "p.prof", burner(), *steps, env=env, stdin=PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def finish(process):
    _, stderr = process.communicate("\n", timeout=60)
    assert process.returncode == 0
    return stderr


def time_by_rank(*arguments):
    tags = report(*arguments)["tags"]
    return {tag["label"]: tag["value"] for tag in tags if tag["key"] == "rank"}


def test_each_rank_has_a_file_and_the_name_stands_for_all():
    expected = {"0": milliseconds(100), "1": milliseconds(300)}
    with waiting_recording(100, as_rank(0)) as first, waiting_recording(300, as_rank(1)) as second:
        assert time_by_rank("p.prof") == expected
        assert finish(first).endswith("Next: symprof --html -o p.html p.prof\n")
        assert time_by_rank("p.prof") == expected
        (line,) = finish(second).splitlines()
    assert line.startswith("symprof: wrote p.prof.rank-1: ")
    assert sorted(os.listdir()) == ["p.prof.rank-0", "p.prof.rank-1"]
    assert time_by_rank("p.prof") == time_by_rank("p.prof.rank-0", "p.prof.rank-1") == expected
    assert "\nRanks: 2 of 2\n" in symprof("p.prof").stdout


def test_a_launcher_that_is_recorded_gives_one_file_with_ranks():
    launch = 'export PMI_SIZE=2; PMI_RANK=0 "$0" burn 100 & PMI_RANK=1 "$0" burn 300; wait'
    record("sh", "-c", launch, burner())
    assert os.listdir() == ["out.prof"]
    assert time_by_rank("out.prof") == {"0": milliseconds(100), "1": milliseconds(300)}
    assert time_by_rank("--tagfocus=rank=0", "out.prof") == {"0": milliseconds(100)}


def test_a_job_of_one_keeps_the_name():
    record(burner(), "burn", 20, env=as_rank(0, ranks=1))
    assert os.listdir() == ["out.prof"]


def test_recordings_under_an_unknown_launcher_lose_nothing():
    with waiting_recording(100) as first, waiting_recording(300) as second:
        assert f"another recording has taken p.prof; using p.prof_{first.pid}" in finish(first)
        finish(second)
    assert {name: pprof.read(name).cum("burn") for name in os.listdir()} == {
        "p.prof": milliseconds(300),
        f"p.prof_{first.pid}": milliseconds(100),
    }
