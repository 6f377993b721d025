"""Programs, processes and threads of two runs, whose names and ids differ."""

import shutil

import pytest

from harness import pprof, symprof
from harness.made_up_files import process
from harness.recording import burner, record
from harness.report_reading import flat, page_data, refusal, report


def server(program, pid, cost):
    """One process with a writer and two threads that kept its name, and two workers."""
    profile = pprof.Profile()
    for tid, thread in enumerate([program[:15], "writer", program[:15], program[:15]], pid):
        profile.add([f"t{tid - pid}"], cost, program=program, pid=pid, tid=tid, thread=thread)
    for worker in pid + 10, pid + 11:
        profile.add(["work"], cost, program="worker", pid=worker, tid=worker, thread="worker")
    return profile


@pytest.fixture
def servers(save):
    old = server("server", 100, 500).add(["brief"], 1, program="sh", pid=7, tid=7)
    return [f"--diff_base={save(old)}", save(server("a_much_faster_server", 200, 300))]


@pytest.mark.parametrize(
    "label, kept",
    [
        ("program=faster", "t0 t1 t2 t3"),
        ("pid=200", "t0 t1 t2 t3"),
        ("thread=a_much", "t0 t2 t3"),
        ("tid=200", "t0"),
        ("tid=201", "t1"),
        ("tid=102,202", "t2"),
        ("pid=110,210", "work"),
    ],
)
def test_a_filter_keeps_both_sides(servers, label, kept):
    assert flat(f"--tagfocus={label}", *servers) == dict.fromkeys(kept.split(), -200)


@pytest.mark.parametrize(
    "option, side",
    [("--tagfocus=pid=210", "new"), ("--tagignore=tid=202", "new"), ("--tagfocus=pid=111", "base")],
)
def test_an_id_with_no_counterpart_is_refused(servers, option, side):
    assert f"matches only in the {side}" in refusal(option, *servers)


def test_ids_with_no_counterpart_are_no_change(servers):
    pids = symprof("--tags", *servers).stdout.split("pid: ")[1].split("\n\n")[0].splitlines()[1:]
    assert [line.strip() for line in pids] == [
        "-3.20s (26.66%): 200 (a_much_faster_server)",
        "5 with no counterpart on the other side",
    ]
    tags = report(*servers)["tags"]
    assert [tag["label"] for tag in tags if tag["key"] == "pid" and tag["significant"]] == ["200"]


def test_a_saved_comparison_keeps_the_base_s_own_labels(servers, tmp_path):
    symprof("--proto", "-o", tmp_path / "saved", *servers)
    assert "server" in {s.labels["program"] for s in pprof.read(tmp_path / "saved").samples}
    assert report(tmp_path / "saved") == report(*servers)


def test_several_new_programs_are_no_rename(save):
    old = save(pprof.Profile().add(["f"], 90, program="cc1").add(["f"], 80, program="as"))
    new = save(pprof.Profile().add(["f"], 100, program="clang"))
    tags = report(f"--diff_base={old}", new)["tags"]
    assert {tag["label"] for tag in tags} == {"cc1", "as", "clang"}


def test_pid_chooses_in_the_base_too(save):
    def run(first, cost):
        jobs = enumerate(["make", "cc", "cc"], first)
        return [save(process(pid, job, cost, program=job, run=first)) for pid, job in jobs]

    arguments = [*(f"--diff_base={path}" for path in run(10, 500)), *run(20, 300)]
    assert flat("--pid=20", *arguments) == {"make": -200}
    assert flat("--pid=21,12", *arguments) == {"cc": -200}
    assert flat("--pid=21,22", *arguments) == {"cc": -400}
    assert "names no process of the base" in refusal("--pid=21", *arguments)


def test_a_renamed_copy_of_a_real_program(tmp_path):
    for name, ms in ("slow", 400), ("quick", 100):
        shutil.copy(burner(), tmp_path / name)
        record("-o", f"{name}.prof", f"./{name}", "burn", ms, cwd=tmp_path)
    arguments = [f"--diff_base={tmp_path}/slow.prof", tmp_path / "quick.prof"]
    result = report(*arguments)
    assert result["verdict"] == "less" and "Base: slow.prof (slow)" in result["header"]
    assert all(tag["base"] for tag in result["tags"] if tag["key"] != "mode")
    assert [value for key, value, *_ in page_data(*arguments)["labels"] if key == "program"] == [
        "quick"
    ]
