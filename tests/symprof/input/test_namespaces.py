"""Processes that have the same pid."""

import pytest

from harness import symprof
from harness.made_up_files import process
from harness.report_reading import MS, flat, notes, report


def contained(function, namespace, birth, count=200, pid=1, boot="b007", **facts):
    return process(pid, function, count, pid_ns=namespace, birth=birth, boot=boot, **facts)


def pids(*arguments):
    tags = report("--sample_index=samples", *arguments)["tags"]
    return {(t["label"], t.get("pid_ns")): t["value"] for t in tags if t["key"] == "pid"}


@pytest.fixture(params=["raw", "saved"])
def run(request, save):
    """Namespace 600 is used twice, and its first process execs."""
    save(contained("first", 600, 20, 10, end="exec"), "out_1.live")
    save(contained("execed", 600, 20, 290), "out_1_2")
    save(contained("second", 600, 30, 400, end="open"), "out_1_3.live")
    root = save(contained("root", 500, 10, root=1, child_cpu_ns=4800 * MS), "out")
    if request.param == "saved":
        symprof("--proto", "-o", root, root)
    return root


def test_they_are_listed_apart(run):
    assert pids(run) == {("1", "500"): 200, ("1", "600"): 300, ("1", "600.2"): 400}
    assert "): 1 (app) in namespace 600.2\n" in symprof("--tags", run).stdout
    assert '["pid","1 app in namespace 600.2","1"]' in symprof("--html", run).stdout
    assert "identity" not in symprof("--traces", run).stdout


def test_selecting(run):
    assert flat("--no-children", run) == {"root": 200}
    assert flat("--tagfocus=pid_ns=^600$", run) == {"first": 10, "execed": 290}
    assert flat("--pid=1", run) == flat("--tagfocus=pid=1", run) == flat(run)
    assert pids("--no-children", run) == {("1", None): 200}


def test_notes(run):
    killed, children = notes(run)
    assert "process 1 (app) in namespace 600.2, with 44.44%" in killed
    assert "(2s) went to child processes" in children


def test_one_namespace_needs_no_label(save):
    root = save(contained("a", 500, 10, root=1), "out")
    save(contained("b", 500, 11, pid=2), "out_2")
    other_run = save(contained("a", 700, 90, run="cd34", count=100))
    assert "pid_ns" not in symprof("--json", root).stdout
    assert "pid_ns" not in symprof("--json", f"--diff_base={other_run}", root).stdout


def test_profiles_that_were_saved_apart(run, save):
    other = save(contained("elsewhere", 500, 10, 50, boot="ffff", run="cd34"))
    symprof("--proto", "-o", other, other)
    assert pids(other, run) == pids(run) | {("1", "500.2"): 50}


def test_a_programs_own_label_of_that_name_is_kept(save):
    path = save(contained(None, 500, 10).add(["f"], 5, pid=1, pid_ns="mine"))
    assert flat("--tagfocus=pid_ns=mine", path) == {"f": 5}
    assert pids(path) == {("1", None): 5}
