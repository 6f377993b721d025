"""Locks, stalls and deadlocks of real programs whose holders are known."""

from pathlib import Path

import pytest

from harness import LIBRARY, SYMPROF, compile_program, require_program, run, start, symprof
from harness.made_up_waits import found, locks_by_name, names
from harness.recording import record, wait_for

PROGRAMS = Path(__file__).parent / "programs"
MS = 10**6
# A wait's ends are found by looks a period apart, which a busy machine delays.
SLACK = 100 * MS


def wall_settings(path):
    return {"LD_PRELOAD": LIBRARY, "CPUPROFILE": path, "CPUPROFILE_REALTIME": 1}


def functions_in(activities):
    return {name for activity in activities for name in names(activity["path"])[:1]}


@pytest.mark.parametrize("kind", ["-DEXCLUSIVE", "-DSHARED"])
def test_stalling_service(tmp_path, kind):
    program = compile_program(PROGRAMS / "stalling.cc", flags=("-std=c++17", "-O2", "-g", kind))
    path = tmp_path / "out.prof"
    result = record("--wall", "-o", path, program)
    holds = [int(line) for line in result.stdout.split()]
    assert "Lock cache_mu" in result.stderr and "Lock stats_mu" in result.stderr
    assert "symprof --locks" in result.stderr and "symprof --stalls" in result.stderr

    locks = locks_by_name(path)
    cache, stats = locks["cache_mu"], locks["stats_mu"]
    assert functions_in(stats["waiters"]) == {"update_stats"}
    assert functions_in(stats["holders"]) == {"update_stats"}
    assert functions_in(cache["waiters"]) <= {"look_up", "checkpoint"}
    assert functions_in(cache["holders"]) <= {"look_up", "checkpoint"}
    holder = cache["holders"][0]
    assert (holder["doing"], names(holder["path"])) == ("sleep", ["checkpoint", "main"])
    assert cache["value"] == pytest.approx(3 * sum(holds), abs=9 * SLACK / 2)

    (series,) = (s for s in found(path)["stalls"] if "checkpoint" in names(s["holder_stack"]))
    times = sorted(series["times"][:3], key=lambda time: time["start_ns"])
    assert series["lock"] == "cache_mu"
    assert [time["length_ns"] for time in times] == pytest.approx(holds, abs=SLACK)
    assert all(time["threads"] > 1 and time["holder_tid"] == time["pid"] for time in times)
    assert "in checkpoint" in symprof("--stalls", path).stdout


def test_program_that_still_hangs(tmp_path):
    program, path = compile_program(PROGRAMS / "deadlock.c", flags=["-g"]), tmp_path / "out.prof"

    def has_whole_cycle():
        return symprof(path, check=False).stdout.count("waits for accounts.") == 2

    with start(program, env=wall_settings(path)) as process:
        wait_for(has_whole_cycle)
        (deadlock,) = found(path)["deadlocks"]
        with start(SYMPROF, "--watch", path) as watcher:
            assert watcher.stdout.readline().startswith(f"Deadlock in process {process.pid}")
    places = {
        thread["lock"]: next(frame["name"] for frame in thread["stack"] if frame["own"])
        for thread in deadlock["threads"]
    }
    assert places == {"accounts.to": "pay", "accounts.from": "refund"}


def test_lock_whose_holder_has_ended(tmp_path):
    program = compile_program(PROGRAMS / "deadlock.c", flags=["-g", "-DFORGETS"])
    path = tmp_path / "out.prof"
    with start(program, env=wall_settings(path)):
        wait_for(lambda: "did not release" in symprof(path, check=False).stdout)
        (deadlock,) = found(path)["deadlocks"]
    assert not deadlock["cycle"] and [t["lock"] for t in deadlock["threads"]] == ["accounts.to"]


@pytest.mark.parametrize("flags", [["-O", "-g"], ["-O"], ["-g"]], ids=" ".join)
def test_rust(tmp_path, flags):
    program, path = tmp_path / "contended", tmp_path / "out.prof"
    run(
        require_program("rustc"), "--edition=2021", *flags, PROGRAMS / "contended.rs", "-o", program
    )
    record("--wall", "-o", path, program)
    locks = [lock for lock in found(path)["locks"] if lock["value"] > SLACK]
    assert {lock["name"]: functions_in(lock["waiters"]) for lock in locks} == {
        "contended::COUNTER": {"contended::count"},
        "contended::TABLE": {"contended::read", "contended::write"},
    }
    assert all(not lock["holders"] and "Rust's" in lock["why_unknown"] for lock in locks)


def test_python_waits_for_its_gil(tmp_path):
    script = """if True:
        import threading, time
        def burn():
            while time.thread_time() < 0.3:
                sum(range(1000))
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        threading.Thread(target=burn).start()
        burn()"""
    record("--wall", "-o", tmp_path / "out.prof", "/usr/bin/python3", "-c", script)
    first, *others = found(tmp_path / "out.prof")["locks"]
    assert first["name"] == "GIL" and all(lock["value"] < SLACK for lock in others)
