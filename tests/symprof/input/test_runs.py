"""Which files a name stands for."""

import fcntl

import pytest

from harness import symprof
from harness.made_up_files import process
from harness.report_reading import flat, notes, refusal, report

EVERYONE = {"root": 200, "child": 200, "again": 200, "killed": 200}


@pytest.fixture
def root(save):
    save(process(11, "child"), "out.prof_11")
    save(process(11, "again"), "out.prof_11_2")
    save(process(12, "killed", end="open"), "out.prof_12.live")
    save(process(13, "leftover", run="0ld", start=-5), "out.prof_13")
    save(process(14, "backup"), "out.prof_14.bak")
    save(b"", "out.prof_15.live")
    return save(process(10, "root", root=1), "out.prof")


def test_descendants_of_the_same_run_are_taken_in(root):
    assert flat(root) == flat(root.name, cwd=root.parent) == EVERYONE
    assert symprof(root).stderr == ""
    assert "Sampling: 800 samples in 4 processes, 250 Hz" in symprof(root).stdout


def test_narrowing(root):
    assert flat("--no-children", root) == {"root": 200}
    assert flat("--pid=11", root) == {"child": 200, "again": 200}
    assert flat("--pid=10,12", root) == {"root": 200, "killed": 200}
    assert flat(f"{root}_11") == {"child": 200}
    assert "no process 13" in refusal("--pid=13", root)


def test_files_that_the_user_lists_too_count_once(root):
    listed = ["./out.prof_11", root, "out.prof_12.live", "out.prof_11_2"]
    assert flat(*listed, cwd=root.parent) == EVERYONE


def test_a_damaged_descendant_is_reported(root, save):
    save(process(16, "cut").encode()[:40], "out.prof_16")
    assert "left out" in symprof(root).stderr and flat(root) == EVERYONE


def test_a_merged_profile_in_the_roots_place_takes_nothing_twice(root):
    symprof("--proto", "-o", root, root)
    assert flat(root) == EVERYONE


def test_every_name_has_a_pid(save, tmp_path):
    save(process(5, "old", root=1, run="0ld"), "p_5")
    save(process(3, "child", start=20), "p_3")
    save(process(7, "root", root=1, start=10, end="open"), "p_7.live")
    assert flat(tmp_path / "p") == flat(tmp_path / "p_7") == {"root": 200, "child": 200}
    assert flat("--no-children", tmp_path / "p") == {"root": 200}
    assert flat(tmp_path / "p_5") == {"old": 200}


@pytest.mark.parametrize(
    "finished, expected",
    [
        (None, "live"),
        (b"", "live"),
        (process(1, "finished", start=-1), "live"),
        (process(1, "finished", end="flushed"), "live"),
        (process(1, "finished"), "finished"),
        (process(1, "finished", start=1), "finished"),
    ],
)
def test_the_later_of_a_file_and_its_live_file_counts(save, tmp_path, finished, expected):
    live = save(process(1, "live", end="open"), "out.prof.live")
    if finished is not None:
        save(finished, "out.prof")
    assert flat(tmp_path / "out.prof") == flat(tmp_path / "out.prof", live) == {expected: 200}
    assert flat(live) == {"live": 200}


def test_a_live_file_that_has_gone_stands_for_the_finished_one(save):
    assert flat(f"{save(process(1, 'done'))}.live") == {"done": 200}


def test_an_empty_live_file_is_a_run_without_samples(save, tmp_path):
    save(b"", "out.prof.live")
    assert "has no samples" in notes(tmp_path / "out.prof")[0]
    assert flat(save(process(1, "earlier"), "out.prof")) == {}


def test_a_locked_live_file_is_a_running_process(save):
    live = save(process(1, "work", end="open"), "out.prof.live")
    with open(live) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert [note[:28] for note in notes(live)] == ["The program is still running"]
    assert [note[:28] for note in notes(live)] == ["The run did not end normally"]


def test_processes_that_run_together_share_the_duration(save):
    root = save(process(1, "a", root=1), "out")
    save(process(2, "b", start=400_000_000), "out_2")
    assert report(root)["duration_ns"] == 1_200_000_000
