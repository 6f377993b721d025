"""Notes on what the library reports as having gone wrong."""

import pytest

from harness import symprof
from harness.made_up_files import process
from harness.report_reading import MS, flat, notes, report, stacks

NO_STACK = "[kernel: no stack]"
FOLDER = "/srv/out: Permission denied"
OTHER_CAUSES = ["overloaded", "pthread_create", "set-user-ID", "more work", "Run for longer"]


def with_kernel_time(**facts):
    usual = dict(clock="user", no_kernel_stacks="old kernel", cpu_ns=2000 * MS, wall_ns=2000 * MS)
    profile = process(1, "f", **{**usual, **facts})
    return profile.add([NO_STACK], 0, 1200 * MS, pid=1, mode="kernel")


def with_loss(frame, pid=1, **facts):
    return process(pid, "f", 150, **facts).add([frame], 0, 200 * MS, pid=pid)


CASES = {
    f"60.00% of the time (1.20s) is kernel time that has a total but no stack, under {NO_STACK}: "
    "old kernel.": with_kernel_time(delivered=100),
    "250 Hz was asked for but 60 Hz delivered": with_kernel_time(delivered=60),
    "[lost: no memory], its samples lost: the store of stacks could not grow": with_loss(
        "[lost: no memory]"
    ),
    "Cannot allocate memory. Raise the limit on address space (ulimit -v)": process(
        1, "f", timer_error="Cannot allocate memory"
    ),
    "did not always arrive in process 1 (app), so samples are missing: taken": process(
        1, "f", signal_error="taken"
    ),
    "watcher thread did not start or ended early in process 1 (app): no room.": process(
        1, "f", watcher_error="no room"
    ),
    "once a process has made a pid namespace": process(1, "f", watcher_error="Invalid argument"),
    "its live file could not grow: File too large.": process(1, "f", growth_error="File too large"),
    "may have changed how process 1 (app) behaved: a wait ended.": process(
        1, "f", disturbed="a wait ended"
    ),
    "3 child processes left no profile: after process 1 (app) changed its user or root, files "
    f"could not be created in {FOLDER}. Set CPUPROFILE to a folder that this user can write, or "
    "use symprof record.": process(1, "f", folder_error=FOLDER, unsaved_children=3),
    "was killed, crashed or exited by a raw system call. Every sample": process(
        1, "f", end="open", birth=7
    ),
    "was killed, crashed or called _exit. Every sample": process(1, "f", end="open"),
}


@pytest.mark.parametrize("expected", CASES)
def test_each_fact_has_a_note_that_is_saved(save, tmp_path, expected):
    path = save(CASES[expected])
    told = notes(path)
    assert expected in told[-1]
    assert len(told) == (2 if "Hz" in expected else 1)
    symprof("--proto", "-o", tmp_path / "saved", path)
    assert notes(tmp_path / "saved") == told


@pytest.mark.parametrize("facts", [{"no_kernel_stacks": "old kernel"}, {"folder_error": FOLDER}])
def test_a_fault_that_cost_nothing_has_no_note(save, facts):
    assert notes(save(process(1, "f", root=1, **facts))) == []


@pytest.mark.parametrize("rows", ["--functions", "--lines", "--files", "--addresses", "--modules"])
def test_kernel_time_without_a_stack_has_a_row(save, rows):
    nodes = report(rows, save(with_kernel_time()))["nodes"]
    assert (nodes[0]["name"], nodes[0]["flat"]) == (NO_STACK, 1200 * MS)


def test_kernel_time_without_a_stack_counts_as_kernel_time(save):
    path = save(with_kernel_time())
    assert "Mode: 40.00% user, 60.00% kernel" in report(path)["header"]
    assert stacks("--tagfocus=mode=kernel", path) == {NO_STACK: 300}


FAULTS = {
    "the sampling signal did not arrive": {"signal_error": "taken"},
    "the watcher thread was not running": {"watcher_error": "no room"},
    "no memory for some threads' timers": {"timer_error": "Cannot allocate memory"},
    "the live file could not grow": {"growth_error": "File too large", "end": "open"},
}


@pytest.mark.parametrize("count", [0, 20, 200])
@pytest.mark.parametrize("cause", FAULTS)
def test_missing_time_is_blamed_on_the_fault_alone(save, cause, count):
    clocks = dict(cpu_ns=2000 * MS, wall_ns=9000 * MS, delivered=25)
    text = " ".join(notes(save(process(1, count and "f", count, **clocks, **FAULTS[cause]))))
    assert "has no samples: " in text and cause in text
    assert [other for other in [*OTHER_CAUSES, "Every sample"] if other in text] == []


@pytest.mark.parametrize("cause", list(FAULTS)[:3])
def test_lost_time_is_blamed_on_the_fault_alone(save, cause):
    _, loss = notes(save(with_loss("[lost: not sampled]", **FAULTS[cause])))
    assert cause in loss and "overloaded" not in loss


def test_a_fault_in_a_brief_process_does_not_explain_anothers_loss(save):
    root = save(with_loss("[lost: not sampled]", root=1), "out")
    save(process(2, "g", 1, signal_error="taken"), "out_2")
    assert "overloaded" in notes(root)[-1]


@pytest.mark.parametrize("count", [0, 5])
@pytest.mark.parametrize(
    "facts",
    [
        {"unsaved_children": 4},
        {"unsaved_children": 4, "child_cpu_ns": 900 * MS},
        {"child_cpu_ns": 900 * MS},
    ],
)
def test_children_without_a_folder_are_not_blamed_on_anything_else(save, facts, count):
    parent = process(1, count and "f", count, root=1, wall_ns=9000 * MS, folder_error=FOLDER)
    text = " ".join(notes(save(parent.add_facts(**facts))))
    assert FOLDER in text and ("900ms of CPU time" in text) == ("child_cpu_ns" in facts)
    assert [other for other in OTHER_CAUSES if other in text] == []


def test_a_writer_that_is_out_of_sight(save):
    profile = process(1, "f")
    profile.comments = ["#symprof.process=pid=1\troot=1\tend=open\trunning=2\tsampled_ns=800"]
    path = save(profile)
    (note,) = notes(path)
    assert "was killed, or may still be running where symprof cannot see it" in note
    assert "The program is not running." in symprof("--watch", path).stdout


@pytest.mark.parametrize("finished", [b"", process(1, "early", end="flushed", birth=7)])
def test_a_process_that_called_exit_ended_normally(save, finished):
    save(process(1, "whole", birth=7), "out.live")
    path = save(finished, "out")
    assert flat(path) == {"whole": 200} and notes(path) == []


def test_phrases_stay_text(save):
    keys = "signal_error watcher_error growth_error disturbed folder_error no_kernel_stacks".split()
    path = save(with_kernel_time(unsaved_children=1, **dict.fromkeys(keys, "%s\x1b[2J\n")))
    assert sum("%s\\x1b[2J\\x0a" in note for note in notes(path)) == len(keys)
    assert "\x1b" not in symprof(path).stdout
