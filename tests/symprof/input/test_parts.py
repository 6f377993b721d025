"""The full stores that a process has moved on from."""

import fcntl
import os
import shlex

import pytest

from harness import run, symprof
from harness.made_up_files import process
from harness.recording import RECORD
from harness.report_reading import MS, flat, notes, report

ROOT = {"root1": 200, "root2": 200, "root3": 200}
CHILD = {"child1": 200, "child2": 200}


def part(pid, name, number, end="moved_on", **facts):
    start = (number - 1) * 800 * MS
    return process(pid, f"{name}{number}", start=start, part=number, end=end, **facts)


@pytest.fixture
def root(save):
    save(part(11, "child", 1), "out.prof_11.part1.live")
    save(part(11, "child", 2, "normal"), "out.prof_11")
    save(part(10, "root", 1, root=1, child_cpu_ns=800 * MS), "out.prof.part1.live")
    save(part(10, "root", 2, root=1, child_cpu_ns=800 * MS), "out.prof.part2.live")
    save(part(10, "stale", 3, root=1, run="0ld"), "out.prof.part3.live")
    return save(part(10, "root", 3, "normal", root=1), "out.prof")


def test_parts_count_as_one_process(root, tmp_path):
    symprof("--proto", "-o", tmp_path / "saved", root)
    for path in root, tmp_path / "saved":
        result = report(path)
        assert flat(path) == ROOT | CHILD and result["notes"] == []
        assert (result["duration_ns"], result["process_cpu_ns"]) == (2400 * MS, 4000 * MS)
        assert "1000 samples in 2 processes" in "".join(result["header"])
        assert flat("--no-children", path) == ROOT
        assert flat("--pid=11", path) == CHILD
    assert flat(f"{root}_11") == CHILD
    assert report(f"--diff_base={root}", root)["selected"] == 0


@pytest.mark.parametrize("step", [1, -1])
def test_a_part_that_is_named_too_counts_once(root, step):
    names = [root, "./out.prof.part1.live", "out.prof_11.part1.live", "out.prof_11"][::step]
    assert flat(*names, cwd=root.parent) == ROOT | CHILD
    assert "in 2 processes" in symprof(*names, cwd=root.parent).stdout


def test_a_part_alone(root):
    path = f"{root}.part2.live"
    (note,) = notes(path)
    assert flat(path) == {"root2": 200}
    assert note.startswith("Later samples of process 10 (app) are missing") and "(part 2)" in note


def test_the_oldest_parts_are_gone(root, tmp_path):
    os.unlink(f"{root}.part1.live")
    symprof("--proto", "-o", tmp_path / "saved", root)
    for path in root, tmp_path / "saved":
        (note,) = report(path, env={"TZ": "UTC"})["notes"]
        assert "covers only 1.60s from 2023-11-14 22:13:20 UTC on (parts 2 to 3)" in note
        assert "raise CPUPROFILE_MAX_STORES" in note


def test_a_childs_missing_part_is_not_blamed_on_brief_children(root):
    os.unlink(f"{root}_11.part1.live")
    (note,) = notes(root)
    assert note.startswith("Earlier samples of process 11 (app) are gone")


def test_a_child_that_left_only_a_part(root):
    os.unlink(f"{root}_11")
    assert flat(root) == ROOT | {"child1": 200}


@pytest.mark.parametrize(
    "other", [part(10, "x", 2, run="0ld"), part(9, "x", 2), part(10, "x", 3), b"damaged\0"]
)
def test_a_file_that_only_has_the_name_of_a_part(root, save, other):
    save(other, "out.prof.part2.live")
    assert flat("--no-children", root) == {"root1": 200, "root3": 200}
    assert "(2 of parts 1 to 3)" in notes(root)[0]


def test_each_program_of_a_process_has_its_own_parts(save):
    save(part(1, "first", 1, root=1), "out.part1.live")
    save(part(1, "first", 2, "exec", root=1), "out.live")
    save(part(1, "second", 1), "out_1.part1.live")
    root = save(part(1, "second", 2, "normal"), "out_1").with_name("out")
    assert flat(root) == dict.fromkeys(["first1", "first2", "second1", "second2"], 200)


def test_every_name_has_a_pid(save, tmp_path):
    save(part(7, "root", 1, root=1), "p_7.part1.live")
    save(part(7, "root", 2, "normal", root=1), "p_7")
    for options in [], ["--no-children"]:
        assert flat(*options, tmp_path / "p") == {"root1": 200, "root2": 200}


def test_parts_in_another_folder(save, tmp_path):
    (tmp_path / "fast").mkdir()
    facts = dict(root=1, parts_path=tmp_path / "fast/x\udcffz")
    os.mkfifo(tmp_path / "fast/x\udcffz.part1.live")
    second = save(part(1, "f", 2, **facts), "fast/x\udcffz.part2.live")
    live = save(part(1, "f", 3, "open", **facts), "fast/x\udcffz.live")
    (tmp_path / "out.live").symlink_to(live)
    assert flat(tmp_path / "out") == flat(tmp_path / "out", second) == {"f2": 200, "f3": 200}
    (tmp_path / "out.live").unlink()
    assert flat(save(part(1, "f", 3, "normal", **facts), "out")) == {"f2": 200, "f3": 200}


def test_an_absurd_part_number(save):
    (note,) = notes(save(process(1, "f", part=2**61)))
    assert f"(part {2**61})" in note


def test_a_running_process_is_watched_once(save):
    save(part(1, "f", 1, root=1), "out.part1.live")
    live = save(part(1, "f", 2, "open", root=1), "out.live")
    assert "1.60s of cpu so far" in symprof("--watch", live).stdout
    with open(live) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        (note,) = notes(live)
    assert note.startswith("The program is still running: process 1 (app), with 100%")


def test_a_recording(root, tmp_path):
    os.unlink(f"{root}.part3.live")
    raw = tmp_path / "recording/raw-1"
    raw.mkdir(parents=True)
    for path in tmp_path.glob("out.prof*"):
        path.rename(raw / path.name.replace("out.prof", "profile"))
    assert flat(raw.parent) == ROOT | CHILD
    assert flat("--no-children", raw.parent) == ROOT

    plant = f'cp {shlex.quote(str(raw))}/profile_11* "${{CPUPROFILE%/*}}"'
    run(*RECORD, "-o", tmp_path / "saved", "--", "sh", "-c", plant)
    assert flat("--pid=11", tmp_path / "saved") == CHILD
