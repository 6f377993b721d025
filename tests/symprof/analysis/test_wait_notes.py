"""The header's split by kind of wait, --no-idle, and the notes on starvation and deadlocks."""

import pytest

from harness import symprof
from harness.made_up_files import process
from harness.made_up_waits import found, locks, names, runs, wall, waits
from harness.report_reading import notes, refusal, report


def with_word(word, *arguments):
    return [note for note in notes(*arguments) if word in note]


def test_header_gives_the_split(save):
    path = save(
        wall(
            runs(1, "main:1", 0, 4),
            waits(1, "main:2", 4, 1, "cpu"),
            waits(1, "main:3;read", 5, 2, "network"),
            locks(1, "main:4", 7, 3, "mu"),
        )
    )
    whole = report(path)
    assert "State: 50.00% running, 50.00% blocked, over all threads" in whole["header"]
    assert "Waits: 30.00% lock, 20.00% network, 10.00% cpu (ready, but no core)" in whole["header"]
    kinds = {kind: value / 1e9 for kind, value in whole["waits"]["kinds"].items() if value}
    assert kinds == {"lock": 3, "network": 2, "cpu": 1}
    assert "Waits after the filters: 100% network" in report("--focus=^read", path)["header"]


def test_a_wait_for_a_core_is_no_kernel_time_though_it_has_a_mode(save):
    ready = waits(1, "main:2", 1, 3, "cpu", mode="kernel")
    path = save(wall(runs(1, "main:1", 0, 1, mode="user"), ready))
    assert "Mode: 100% user, 0% kernel" in report(path)["header"]
    picture = symprof("--flame", path).stdout
    assert ">[no free core]" in picture and ">[kernel]" not in picture


@pytest.mark.parametrize("starved, count", [(0.2, 0), (5, 1)])
def test_starvation(save, starved, count):
    path = save(wall(runs(1, "main:1", 0, 1), waits(1, "main:1", 1, starved, "cpu")))
    assert len(with_word("had no core for 83.33% of the time", path)) == count
    assert len(with_word("no core", path)) == count


def test_idle_threads_are_left_out_by_one_flag(save):
    idlers = [waits(tid, "pool:1", 0, 10, "condition") for tid in range(10, 15)]
    holder = [waits(2, "nap:1", 0, 9, "sleep"), waits(2, "nap:2", 9, 1, "sleep", held_lock="mu")]
    worker = [runs(1, "main:1", 0, 9), locks(1, "main:2", 9, 1, "mu", 2)]
    paths = save(wall(*worker, *holder)), save(wall(*idlers, pid=9))
    assert "71.43% of the time belongs to 5 threads" in symprof(*paths).stdout
    rest = report("--no-idle", *paths)
    assert {node["name"] for node in rest["nodes"]} >= {"main", "nap"}
    assert rest["selected"] == rest["total"] == 20 * 10**9
    assert not with_word("--no-idle", "--no-idle", *paths)


def test_workers_with_little_to_do_are_not_idle(save):
    events = [waits(tid, "serve:1", 0, 100, "polling") for tid in (1, 2, 3)]
    events += [runs(1, "serve:2", 100, 0.2), runs(2, "serve:2", 100, 0.1)]
    tags = report("--no-idle", save(wall(*events)))["tags"]
    assert {tag["label"] for tag in tags if tag["key"] == "tid"} == {"1", "2"}


def test_a_program_that_only_waits_gets_no_hint(save):
    assert not with_word("idle", save(wall(waits(1, "main:1", 0, 5, "network"))))


def test_no_idle_needs_wall_clock_time(save):
    assert "record --wall" in refusal("--no-idle", save(process(1, "work")))


CYCLE = [
    locks(3, "third:3", 1, 4, "b", 2, wait_cycle="1", held_lock="c"),
    locks(2, "second:2", 1, 4, "a", 1, wait_cycle="1", held_lock="b"),
    locks(1, "first:1", 1, 4, "c", 3, wait_cycle="1", held_lock="a"),
    locks(4, "bystander:4", 2, 3, "a", 1),
]
SENTENCE = (
    "Deadlock in process 1 (app): app (1) waits for c, which thread-3 (3) holds; "
    "thread-3 (3) waits for b, which thread-2 (2) holds; "
    "thread-2 (2) waits for a, which app (1) holds."
)


@pytest.mark.parametrize("has_timeline", [True, False])
def test_deadlock_is_told_whatever_the_filters(save, has_timeline):
    other = save(wall(runs(9, "main:1", 0, 1), pid=9))
    path = save(wall(*CYCLE, has_timeline=has_timeline))
    assert SENTENCE in symprof("--focus=bystander", other, path).stdout
    assert SENTENCE in symprof("--collapsed", other, path).stderr
    (deadlock,) = found("--focus=bystander", path)["deadlocks"]
    assert [names(t["stack"])[-1] for t in deadlock["threads"]] == ["first", "third", "second"]
    text = symprof("--locks", path).stdout
    assert text.index(SENTENCE) < text.index("third app.c:3") < text.index("Time lost")


def test_cycle_that_ends_is_no_deadlock(save):
    other = save(wall(runs(9, "main:1", 0, 1), pid=9))
    path = save(wall(locks(1, "main:1", 0, 2, "gate", 1, wait_cycle="1"), runs(1, "main:2", 2, 1)))
    assert "Deadlock" not in symprof(path).stdout + symprof(other, path).stdout
    assert found(path)["deadlocks"] == []


def test_holder_that_has_ended(save):
    path = save(
        wall(*(locks(tid, "main:1", 0, 2, "mu", 7, wait_holder_gone="1") for tid in (1, 2)))
    )
    assert with_word("2 threads wait for mu, which thread 7 did not release before it ended", path)
    assert "thread 7, which had ended" in symprof("--locks", path).stdout
