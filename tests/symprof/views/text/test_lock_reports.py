"""--locks, on profiles whose holders are known."""

import re

import pytest

from harness import symprof
from harness.made_up_files import HOSTILE, process
from harness.made_up_waits import by_function, found, locks, locks_by_name, names, runs
from harness.made_up_waits import waits, wall
from harness.report_reading import refusal

# Thread 2 holds mu twice. The first time it delays thread 1, and the second time thread 3.
TWO_HOLDS = [
    locks(1, "main:1;read_row:10", 0, 1, "mu", 2),
    waits(2, "janitor:2;flush:20;fsync", 0, 1, "disk", held_lock="mu"),
    runs(2, "janitor:3;rest:30", 1, 1),
    locks(3, "main:4;write_row:40", 2, 3, "mu", 2),
    runs(2, "janitor:5;compact:50", 2, 3, held_lock="mu"),
]


@pytest.mark.parametrize("has_timeline", [True, False])
def test_waiters_and_holders(save, has_timeline):
    path = save(wall(*TWO_HOLDS, has_timeline=has_timeline))
    (lock,) = found(path)["locks"]
    assert (lock["name"], lock["value"], lock["threads"]) == ("mu", 4 * 10**9, 2)
    assert by_function(lock["waiters"]) == {"write_row": 3, "read_row": 1}
    assert by_function(lock["holders"]) == {"compact": 3, "flush": 1}
    assert lock.get("longest_ns") == (3 * 10**9 if has_timeline else None)
    text = symprof("--locks", path).stdout
    assert "75.00%  write_row app.c:40 < main\n" in text
    assert "(2), waiting for the disk in flush app.c:20 < janitor, through fsync\n" in text
    assert ("longest wait 3s, at 2.000s" in text) == has_timeline
    assert ("CPUPROFILE_TIMELINE=1" in text) != has_timeline


@pytest.mark.parametrize(
    "flag", ["--focus=read_row", "--tagfocus=tid=1", "--show_from=read_row", "--show=read_row"]
)
def test_filter_narrows_the_waiters_and_keeps_their_holder(save, flag):
    (lock,) = found(flag, save(wall(*TWO_HOLDS)))["locks"]
    assert by_function(lock["waiters"]) == {"read_row": 1}
    assert by_function(lock["holders"]) == {"flush": 1}
    assert not lock["holders_blurred"]


def test_filter_without_a_timeline_owns_up(save):
    text = symprof("--locks", "--focus=read_row", save(wall(*TWO_HOLDS, has_timeline=False))).stdout
    assert "during all waits, not just those chosen" in text and "flush" in text


def test_hide_looks_past_a_wrapper(save):
    (lock,) = found("--hide=_row|flush|compact", "--modules", save(wall(*TWO_HOLDS)))["locks"]
    assert by_function(lock["waiters"]) == {"main": 4}
    assert by_function(lock["holders"]) == {"janitor": 4}


def test_longest_wait_outlasts_its_holders(save):
    events = [locks(1, "main:1", 0, 1, "mu", 2), locks(1, "main:1", 1, 1, "mu", 3, continues=True)]
    (lock,) = found(save(wall(*events, locks(1, "main:1", 2, 1.5, "mu", 2))))["locks"]
    assert (lock["longest_start_ns"], lock["longest_ns"]) == (0, 2 * 10**9)


def test_what_is_not_known_is_said(save):
    rust = "main:1;std::sys::sync::mutex::futex::Mutex::lock_contended;syscall"
    events = [waits(1, rust, 0, 1, "condition", wait_on="STATE"), runs(2, "main:2", 0, 9)]
    events += [locks(1, "main:3", 1, 2, "mu", 2), locks(1, "main:3", 3, 3, "mu", 99)]
    events += [locks(1, "main:3", 6, 1, "mu"), waits(1, "main:4;flock", 7, 1, "lock")]
    path = save(wall(*events))
    named = locks_by_name(path)
    assert by_function(named["mu"]["holders"]) == {
        "got no sample while holding it": 2,
        "had no samples in this process": 3,
    }
    assert named["mu"]["holder_unknown"] == 10**9
    assert "/proc/locks" in named["a lock of unknown address"]["why_unknown"]
    assert "The holder is unknown: Rust's locks do not" in symprof("--locks", path).stdout


def test_holder_without_a_core(save):
    holder = waits(2, "main:2;sort:3", 0, 1, "cpu", held_lock="mu")
    text = symprof("--locks", save(wall(locks(1, "main:1", 0, 1, "mu", 2), holder))).stdout
    assert "thread-2 (2), waiting for a core in sort app.c:3 < main" in text


def test_small_things_count_for_the_function_that_led_to_them(save):
    events = [locks(1, "main:1", 0, 40, "mu", 2)]
    events += [runs(2, f"main:2;rebuild:3;step{i}:4", i, 1, held_lock="mu") for i in range(40)]
    ((holder,),) = (lock["holders"] for lock in found(save(wall(*events)))["locks"])
    assert (holder["doing"], names(holder["path"])) == ("various", ["rebuild", "main"])


def test_many_locks_of_one_place_are_one_entry(save):
    events = [locks(1, "main:1;row:2", i, 1, hex(4096 + 64 * i)) for i in range(50)]
    events += [locks(2, "main:1;row:2", 0, 60, "0x999000"), locks(3, "main:1;log:3", 0, 2, "0x10")]
    events += [locks(4, f"main:{i + 1}", i, 1, f"shards[{i}].mu") for i in range(12)]
    named = locks_by_name(save(wall(*events)))
    counts = {name: lock["instances"] for name, lock in named.items()}
    assert counts == {"0x999000": 1, "unnamed locks": 50, "shards[*].mu": 12, "0x10": 1}


def test_an_address_is_one_lock_in_each_process(save):
    paths = [
        save(
            wall(
                locks(pid, "main:1", 0, 1, "0x1000", 50),
                locks(pid, "main:2", 1, 1, "mu"),
                runs(50, f"work{pid}:1", 0, 1, held_lock="0x1000"),
                pid=pid,
            )
        )
        for pid in (1, 2)
    ]
    shared, *heap = found(*paths)["locks"]
    assert (shared["name"], shared["instances"]) == ("mu", 2)
    assert [(own["pid"], names(own["holders"][0]["path"])) for own in heap] == [
        (1, ["work1"]),
        (2, ["work2"]),
    ]


def test_comparison(save):
    old = save(wall(locks(1, "main:1", 0, 5, "mu"), locks(1, "row:7", 5, 2, "0x1000")))
    new = save(wall(locks(2, "main:1", 0, 1, "mu"), locks(2, "row:9", 1, 3, "0x2000"), pid=2))
    named = locks_by_name(f"--diff_base={old}", new)
    changes = {name: (lock["base"] / 1e9, lock["value"] / 1e9) for name, lock in named.items()}
    assert changes == {"mu": (5, -4), "unnamed locks": (2, 1)}
    assert "from 5s to 1s" in symprof("--locks", f"--diff_base={old}", new).stdout


def test_long_lists_are_cut(save):
    path = save(wall(*(locks(1, "main:1", i, 1, f"mu{i}") for i in range(13))))
    assert "Not shown: 3 more locks" in symprof("--locks", path).stdout
    assert symprof("--locks", "--nodecount=0", path).stdout.count("Waited for at") == 13


@pytest.mark.parametrize("view", ["--locks", "--stalls"])
def test_other_profiles_get_the_remedy(save, view):
    assert re.search(f"{view} needs wall.*record --wall", refusal(view, save(process(1, "work"))))
    old = wall(runs(1, "main:1", 0, 1, state="blocked"))
    assert "an older libsampler" in refusal(view, save(old))
    assert "cannot show samples" in refusal(view, "--sample_index=samples", save(wall(*TWO_HOLDS)))
    assert re.search(
        "No thread was|No working", symprof(view, save(wall(runs(1, "a", 0, 1)))).stdout
    )


@pytest.mark.parametrize("view", ["--locks", "--stalls", "--json"])
def test_hostile_names_stay_text(save, view):
    name = HOSTILE.replace(";", ",")
    labels = dict(thread=name, held_lock=name, wait_cycle="1")
    events = [locks(tid, f"{name}:1;{name}", 0, 1, name, 3 - tid, **labels) for tid in (1, 2)]
    result = symprof(view, save(wall(*events, program=name)), binary=True)
    output = (result.stdout + result.stderr).decode()
    assert "x1b" in output and not re.search("[\x00-\x09\x0b-\x1f\u202e]", output)
