"""The files of a parallel job."""

import os

import pytest

from harness import symprof
from harness.made_up_files import legacy, process
from harness.report_reading import flat, report


def rank(number, ranks=3, job="j1", function=None):
    facts = dict(root=1, run=f"{job}{number}", birth=5, rank=number, ranks=ranks, job=job)
    return process(100 + number, function or f"f{number}", **facts)


@pytest.fixture
def job(save, tmp_path):
    for number in range(3):
        save(rank(number), f"p.rank-{number}")
    save(process(200, "helper", run="j11", birth=6, rank=1, ranks=3, job="j1"), "p.rank-1_200")
    return tmp_path / "p"


def test_the_name_stands_for_every_rank_and_its_descendants(job):
    assert flat(job) == {"f0": 200, "f1": 200, "f2": 200, "helper": 200}
    assert flat(*job.parent.iterdir()) == flat(job)
    assert flat(f"{job}.rank-1") == {"f1": 200, "helper": 200}
    assert symprof(job).stderr == ""


def test_ranks_that_run_together_share_the_duration(job):
    assert report(job)["duration_ns"] == 800_000_000


def test_filters_take_a_rank_or_a_range(job):
    assert flat("--tagfocus=rank=0", job) == {"f0": 200}
    assert flat("--tagignore=rank=1:2", job) == {"f0": 200}


def test_the_label_survives_saving(job):
    symprof("--proto", "-o", job.with_name("saved"), job)
    assert flat("--tagfocus=rank=0", job.with_name("saved")) == {"f0": 200}


def test_files_of_an_earlier_larger_job_are_left_out(job, save):
    save(rank(3, ranks=4, job="j0", function="stale"), "p.rank-3")
    assert "stale" not in flat(job)
    assert "left out the files of 1 rank of another job" in symprof(job).stderr


def test_a_missing_rank_is_reported(job):
    os.remove(f"{job}.rank-2")
    result = symprof(job)
    assert "only 2 of the job's 3 ranks" in result.stderr and "\nRanks: 2 of 3\n" in result.stdout


def test_an_older_file_of_the_name_itself_gets_a_warning(job, save):
    os.utime(save(process(1, "alone", root=1), "p"), (0, 0))
    assert flat(job) == {"alone": 200}
    assert "older than the ranks' files" in symprof(job).stderr


@pytest.mark.parametrize("suffix", [".rank-", ".slurmid-"])
def test_files_of_gperftools_take_the_rank_from_their_names(save, tmp_path, suffix):
    for number, count in enumerate([30, 70]):
        save(legacy([(count, 0x400100)]), f"p{suffix}{number}")
    assert sum(flat(tmp_path / "p").values()) == 100
    assert sum(flat("--tagfocus=rank=1", tmp_path / "p").values()) == 70
