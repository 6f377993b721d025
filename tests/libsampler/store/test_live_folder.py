"""CPUPROFILE_LIVE_DIR keeps the live store off the profile's disk, so that disk cannot stall us."""

import os
import select
from pathlib import Path

import pytest

from harness import mounts
from harness.profiled import MODES, files, paused, profiled, read, report, resume, script
from harness.tolerance import assert_work

every_mode = pytest.mark.parametrize("mode", MODES)


@pytest.fixture
def live_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("live")


@every_mode
def test_the_store_is_there_while_the_program_runs(mode, live_dir):
    with paused("alpha=100 pause fork beta=100 end", live_dir=live_dir, **MODES[mode]) as process:
        assert len(os.listdir(live_dir)) == 1
        assert_work(read(), alpha=0.1)
        assert "still running" in report()
        assert resume(process) == ""
    assert os.listdir(live_dir) == [] and [name for name in files() if "live" in name] == []
    assert_work(read(), alpha=0.1, beta=0.1)


@every_mode
def test_a_killed_run_is_found_under_the_profile_s_name(mode, live_dir):
    command = script("alpha=100 fork beta=100 raise=9 end raise=9")
    result = profiled(command, check=False, live_dir=live_dir, **MODES[mode])
    assert len(os.listdir(live_dir)) == 2
    assert_work(result.profile, alpha=0.1, beta=0.1)


def test_profiles_of_one_name_in_two_folders_may_share_it(live_dir):
    os.mkdir("other")
    with paused("alpha=100 pause", live_dir=live_dir) as process:
        command = script("beta=100 raise=9")
        profiled(command, check=False, CPUPROFILE="other/out.prof", live_dir=live_dir)
        assert len(os.listdir(live_dir)) == 2
        assert resume(process) == ""
    assert_work(read(), alpha=0.1, beta=0)
    assert_work(read("other/out.prof"), alpha=0, beta=0.1)


def test_a_missing_folder_gets_one_line_and_the_profile_is_still_taken():
    result = profiled(script("alpha=100"), live_dir="missing")
    assert "missing" in result.complaint
    assert_work(result.profile, alpha=0.1)


@every_mode
def test_the_program_runs_on_while_the_profile_s_disk_is_frozen(mode, private_mounts):
    disk, memory = mounts.disk(Path("disk"), 32), mounts.memory(Path("memory"))
    steps = "alpha=50 pause branches=400:300 thread beta=100 end join pause"
    settings = {"CPUPROFILE": disk / "out.prof", "live_dir": memory, "max_mb": 1, "max_stores": 99}
    with paused(steps, **settings, **MODES[mode]) as process:
        with mounts.frozen(disk):
            print(file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 10)[0], "it waits for the disk"
        assert process.stdout.readline() == "paused\n"
        assert resume(process) == ""
    assert_work(read(disk / "out.prof"), alpha=0.05, branches=0.3, beta=0.1)
    assert mode != "4000Hz" or [name for name in os.listdir(memory) if ".part" in name]


def test_a_child_has_its_store_before_its_first_sample(live_dir):
    with paused("fork pause end", live_dir=live_dir, frequency=1) as process:
        assert len(os.listdir(live_dir)) == 2
        resume(process)
