"""The heap profiles of a run: their facts, their files, and what forks and execs do to them."""

import shutil

import pytest

from harness import SYMPROF, pprof, symprof
from harness.made_up_files import heap_dump, heap_process
from harness.report_reading import MS, report, saved

SIZE = 100


def saved_processes(*arguments):
    comments = saved(*arguments).comments
    records = (c.split("=", 1)[1] for c in comments if c.startswith("#symprof.process="))
    return [dict(fact.split("=", 1) for fact in record.split("\t")) for record in records]


def test_heap_facts_survive_being_saved_twice(save):
    facts = dict(heap_interval=4096, heap_fixed=1, heap_counts="blocks,mappings", heap_missed=3)
    facts.update(allocator="/lib/libc.so.6", allocator_error="it is hidden", peak_ns=5)
    facts.update(resident=9, resident_anonymous=8, resident_peak=10, profiler_memory=2)
    facts.update(dump=4, dump_reason="100 MB in use")
    path = save(heap_process(7, **facts).add(["grow"], 2, 64, 1, 32, 64, pid=7))
    (record,) = saved_processes(save(symprof("--proto", path, binary=True).stdout))
    assert {key: record[key] for key in facts} == {key: str(facts[key]) for key in facts}
    assert "sampled_ns" not in record


def member(pid, ppid=1, own=(0, 0), inherited=0, peak=None, start=None, **facts):
    """A process that allocated and holds `own` blocks in grow(), and holds `inherited` more."""
    start = pid * MS if start is None else start
    profile = heap_process(pid, start, ppid=ppid, birth=pid, root=int(pid == 10), **facts)
    allocated, held = own
    if allocated:
        values = allocated, allocated * SIZE, held, held * SIZE, allocated * SIZE
        profile.add(["grow"], *values, pid=pid, bytes=SIZE)
    if inherited or peak:
        values = 0, 0, inherited, inherited * SIZE, (peak or inherited) * SIZE
        profile.add(["grow"], *values, pid=pid, bytes=SIZE, heap_inherited="fork")
    return profile


@pytest.fixture
def tree(save):
    def write(root, *descendants):
        for number, profile in enumerate(descendants):
            save(profile, f"p.heap.prof_{profile.facts['pid']}_{number + 1}")
        return save(root, "p.heap.prof")

    return write


def blocks_by_pid(*arguments, type_name="inuse_space"):
    profile = saved(*arguments)
    pids = {sample.labels["pid"] for sample in profile.samples}
    totals = {pid: profile.totals(lambda s: s.labels["pid"] == pid) for pid in pids}
    assert all(own["inuse_space"] == own["inuse_objects"] * SIZE for own in totals.values())
    return {pid: own[type_name] // SIZE for pid, own in totals.items() if own[type_name]}


def test_a_prefix_stands_for_its_run(tree, save, tmp_path):
    tree(member(10, own=(3, 3)), member(11, 10, own=(4, 4)), member(12, own=(9, 9), run="ef"))
    assert blocks_by_pid(tmp_path / "p") == {10: 3, 11: 4}
    assert blocks_by_pid("--no-children", tmp_path / "p") == {10: 3}
    new = save(member(20, own=(8, 8), run="aa"))
    assert report("--diff_base", tmp_path / "p", new)["nodes"][0]["flat"] == SIZE


@pytest.mark.parametrize("thing", ["program", "script", "folder", "log"])
def test_a_prefix_may_be_the_name_of_something_else(tree, tmp_path, thing):
    tree(member(10, own=(3, 3)))
    prefix = tmp_path / "p"
    if thing == "program":
        shutil.copy(SYMPROF, prefix)
    elif thing == "folder":
        prefix.mkdir()
    else:
        prefix.write_text("#!/bin/sh\nexec app\n" if thing == "script" else "started\n")
    assert blocks_by_pid(prefix) == {10: 3}
    assert ("p.heap.prof in place of" in symprof(prefix).stderr) == (thing == "log")


def test_a_profile_is_not_taken_for_a_prefix(tree, save):
    tree(member(10, own=(3, 3)))
    assert report(save("main 7\n", "p"))["total"] == 7


def test_a_prefix_finds_ranks_and_a_process_that_has_only_begun(save, tmp_path):
    for rank in 0, 1:
        save(member(20 + rank, own=(2, 2), run=f"a{rank}", rank=rank), f"p.heap.prof.rank-{rank}")
    assert blocks_by_pid(tmp_path / "p") == {20: 2, 21: 2}
    save(b"", "new.heap.prof.live")
    assert saved(tmp_path / "new").totals()["inuse_space"] == 0


def test_a_dump_stands_for_itself_and_a_sum_of_dumps_is_doubted(tree, save):
    final = tree(member(10, own=(3, 3)), member(11, 10, own=(4, 4)))
    first, second = (
        save(heap_dump(member(10, own=(n, n), dump=n, end="flushed")), f"p.000{n}.heap")
        for n in (1, 2)
    )
    assert blocks_by_pid(second) == {10: 2}
    assert symprof(first, second, final).stderr.count("snapshots of one process") == 1
    assert not symprof("--diff_base", first, second).stderr


# The processes, and the blocks in use that count under each.
FAMILIES = {
    "all hold all": (
        [member(10, own=(5, 5)), member(11, 10, inherited=5), member(12, 10, inherited=5)],
        {10: 5},
    ),
    "the parent freed some": (
        [member(10, own=(5, 2)), member(11, 10, inherited=4), member(12, 10, inherited=5)],
        {10: 2, 11: 2, 12: 1},
    ),
    "a sibling's own blocks are others": (
        [
            member(10, own=(5, 0)),
            member(11, 10, own=(9, 9), inherited=1),
            member(12, 10, inherited=5),
        ],
        {11: 10, 12: 4},
    ),
    "a grandchild has blocks of both": (
        [member(10, own=(5, 5)), member(11, 10, own=(3, 1), peak=5), member(12, 11, inherited=8)],
        {10: 5, 11: 1, 12: 2},
    ),
    "cousins hold what their own parents freed": (
        [member(10, own=(1, 1))]
        + [member(pid, 10, own=(4, 0), inherited=1) for pid in (11, 12)]
        + [member(pid + 2, pid, inherited=5) for pid in (11, 12)],
        {10: 1, 13: 4, 14: 4},
    ),
    "a daemon's parent is gone": (
        [
            member(10, own=(5, 5)),
            member(11, 10, own=(2, 2), inherited=5, wall_ns=MS),
            member(12, 1, inherited=7),
        ],
        {10: 5, 11: 2},
    ),
    "the parent ended by exec": (
        [member(10, own=(5, 5), end="exec"), member(11, 10, inherited=5)],
        {11: 5},
    ),
    "the child ran the program anew": (
        [
            member(10, own=(5, 5)),
            member(11, 10, inherited=5, end="exec"),
            member(11, 10, own=(3, 0), start=11 * MS + 1),
            member(12, 11, inherited=3),
        ],
        {10: 5, 12: 3},
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_inherited_blocks_count_once(tree, save, family):
    processes, expected = FAMILIES[family]
    path = tree(*processes)
    assert blocks_by_pid(path) == expected
    # A table reads fewer labels.
    assert f" of {sum(expected.values()) * SIZE}B total" in symprof("--unit=B", path).stdout
    copy = save(symprof("--proto", path, binary=True).stdout)
    assert blocks_by_pid(copy) == expected and saved(copy).totals() == saved(path).totals()


def test_the_peak_is_settled_by_itself_and_exec_adds_none(tree):
    path = tree(
        member(10, own=(5, 0)),
        member(11, 10, inherited=2, peak=7),
        member(12, 10, own=(1, 1), inherited=9, end="exec"),
    )
    assert blocks_by_pid(path) == {11: 2}
    assert blocks_by_pid(path, type_name="peak_space") == {10: 5, 11: 2, 12: 1}
    assert blocks_by_pid(path, type_name="alloc_space") == {10: 5, 12: 1}


def test_only_equal_stacks_and_sizes_are_the_same_blocks(tree):
    child = member(11, 10, inherited=5)
    for stack, size in (["other"], SIZE), (["grow"], 2 * SIZE):
        child.add(stack, 0, 0, 1, SIZE, SIZE, pid=11, bytes=size, heap_inherited="fork")
    assert blocks_by_pid(tree(member(10, own=(9, 9)), child)) == {10: 9, 11: 2}


def test_generated_code_is_matched_by_its_address(tree):
    processes = member(10, own=(5, 5)), member(11, 10, inherited=5)
    for process in processes:
        process.samples[0].stack.append(pprof.Location(0x7000))
    assert blocks_by_pid(tree(*processes)) == {10: 5}


def test_a_child_alone_shows_what_it_inherited(tree, save, tmp_path):
    path = tree(member(10, own=(5, 5)), member(11, 10, inherited=4), member(12, 10, inherited=5))
    first, second = sorted(tmp_path.glob("p.heap.prof_*"))
    assert blocks_by_pid(first) == blocks_by_pid("--pid=11", path) == {11: 4}
    assert blocks_by_pid(first, second) == {11: 4, 12: 1}
    alone = save(symprof("--proto", first, binary=True).stdout)
    assert blocks_by_pid("--no-children", path, alone) == {10: 5}
    whole = save(symprof("--proto", path, binary=True).stdout)
    assert "Process 11 also holds 400 inherited bytes" in symprof("--pid=11", whole).stdout


def test_each_side_of_a_comparison_is_settled_by_itself(tree):
    path = tree(member(10, own=(5, 2)), member(11, 10, inherited=4))
    (node,) = report("--diff_base", path, "--nodefraction=0", path)["nodes"]
    assert node["flat"] == 0 and report("--diff_base", path, path)["total"] == 4 * SIZE
