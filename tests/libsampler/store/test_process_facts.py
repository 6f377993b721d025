"""What a profile tells of its process: its rank, its program and its title."""

import os
import signal

import pytest

from harness import pprof
from harness.profiled import OUTPUT, files, labelled, profiled, read, script
from harness.tolerance import assert_time

SLURM_JOB = {"SLURM_JOB_ID": 9, "SLURM_JOB_NODELIST": "n1"}
SLURM_STEP = {**SLURM_JOB, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 4}


def values(key, path=OUTPUT):
    return {sample.labels.get(key) for sample in read(path).samples}


@pytest.mark.parametrize(
    "variables, rank, ranks",
    [
        ({"OMPI_COMM_WORLD_RANK": 2, "OMPI_COMM_WORLD_SIZE": 4, "PMIX_RANK": 2}, "2", "4"),
        ({"PMI_RANK": 0, "PMI_SIZE": 2}, "0", "2"),
        ({**SLURM_STEP, "SLURM_PROCID": 3}, "3", "4"),
        ({**SLURM_STEP, "SLURM_PROCID": 3, "PMI_RANK": 7, "PMI_SIZE": 8}, "7", "8"),
        ({"RANK": 1, "WORLD_SIZE": 2, "TORCHELASTIC_RUN_ID": "a"}, "1", "2"),
        ({"RANK": 1, "WORLD_SIZE": 2}, None, None),
        ({**SLURM_JOB, "SLURM_PROCID": 0}, None, None),
        ({"PMI_RANK": 0, "PMI_SIZE": 1}, None, None),
        ({"PMI_RANK": "one"}, None, None),
    ],
)
def test_rank(variables, rank, ranks):
    profiled(script(""), **variables)
    (name,) = files()
    facts = pprof.read(name).facts
    assert (facts.get("rank"), facts.get("ranks")) == (rank, ranks)


@pytest.mark.parametrize("end", ["", "raise=9"], ids=["exits", "is killed"])
def test_each_process_is_labelled_by_its_title(end):
    steps = f"fork title=db:+writer alpha=200 {end} end fork title=db:+reader beta=100 end delta=60"
    profile = profiled(script(steps)).profile
    assert_time(profile, labelled(title="db: writer"), 0.2)
    assert_time(profile, labelled(title="db: reader"), 0.1)
    assert_time(profile, labelled(title=None), 0.06)
    assert values("program") == {"script"}


def test_a_title_that_changes_with_every_request_keeps_its_common_words():
    profiled(script("title=db:+ann+SELECT alpha=20 title=db:+ann+UPDATE beta=20 " * 8))
    assert values("title") == {"db: ann ..."}


def test_a_title_from_before_the_profile_does_not_replace_the_program():
    steps = f"title=db:+writer raise={signal.SIGUSR2:d} alpha=60"
    profiled(script(steps), CPUPROFILESIGNAL=int(signal.SIGUSR2))
    assert values("program", "out.prof.0") == {"script"}
    assert values("title", "out.prof.0") == {"db: writer"}


def test_a_long_name_is_kept_whole():
    name = "a-name-of-more-than-sixteen-bytes"
    program, step = script("alpha=60")
    os.symlink(program, name)
    profiled([f"./{name}", step])
    assert values("program") == {name}
