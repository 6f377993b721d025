"""A live file grows with its content, and its writer moves on when it is full."""

import os
from pathlib import Path

import pytest

from harness import pprof
from harness.pprof import marked
from harness.profiled import LIVE, MODES, OUTPUT, files, paused, profiled, read, report, resume
from harness.profiled import script, seconds, under
from harness.tolerance import assert_times, assert_total, assert_work

# Each sample is a new stack of 3 kB, so this fills a megabyte every 0.1 s or so.
MANY_STACKS = {"frequency": 4000, "max_mb": 1}


def used_bytes(path):
    return int.from_bytes(path.read_bytes()[12:16], "little")


def test_the_file_is_never_much_larger_than_its_content():
    sizes = []
    for steps in ("alpha=20", "branches=400:300"):
        profiled(script(f"{steps} raise=9"), check=False, frequency=4000)
        sizes.append(LIVE.stat().st_size)
        assert sizes[-1] <= max(128 << 10, 2 * used_bytes(LIVE))
    assert sizes[1] > 4 * sizes[0]


@pytest.mark.parametrize("end", ["exit=0", "raise=9"])
@pytest.mark.parametrize("where", ["{}", "fork {} end"], ids=["root", "child"])
def test_a_full_store_is_followed_by_a_fresh_one(where, end):
    work = "alpha=100 thread branches=400:400 end branches=400:400 join beta=100"
    steps = where.format(f"{work} {end}")
    profile = profiled(script(steps), check=False, max_stores=100, **MANY_STACKS).profile
    assert len([name for name in files() if ".part" in name]) >= 3
    assert seconds(profile, marked("[lost: store")) == 0
    assert_times(profile, alpha=0.1, beta=0.1)
    assert_total(profile, 1)


def test_only_the_newest_stores_are_kept_and_the_report_says_so():
    result = profiled(script("alpha=100 branches=400:1000 beta=100"), max_stores=3, **MANY_STACKS)
    part = int(pprof.read(OUTPUT).facts["part"])
    assert set(files()) == {"out.prof", *(f"out.prof.part{part - n}.live" for n in (1, 2))}
    assert_times(result.profile, alpha=0, beta=0.1)
    assert "CPUPROFILE_MAX_STORES" in report()


def test_the_legacy_format_has_no_parts_and_keeps_the_total():
    steps = "alpha=100 branches=400:600"
    result = profiled(script(steps), format="legacy", max_stores=3, **MANY_STACKS)
    assert files() == ["out.prof"] and "store was full" in result.complaint
    assert_total(result.profile, 0.7)


def test_a_sleeper_keeps_its_time_and_labels_from_one_store_to_the_next():
    steps = "thread label=role:idle nap=2500 end branches=600:2000 join"
    profile = profiled(script(steps), realtime=1, frequency=1000, max_mb=1, max_stores=9).profile
    assert "out.prof.part1.live" in files()
    asleep = seconds(profile, lambda s: under("nap")(s) and s.labels.get("role") == "idle")
    assert asleep == pytest.approx(2.5, rel=0.03)


@pytest.mark.parametrize("end", ["exit=0", "_exit=0", "exec exit=0"])
def test_a_file_that_cannot_grow_loses_nothing(end):
    with paused(f"alpha=100 pause branches=400:300 {end}", frequency=4000) as process:
        os.rename(LIVE, "moved.live")
        resume(process)
    assert_times(read(), alpha=0.1, branches=0.3)


def test_if_its_writer_is_then_killed_the_report_says_what_is_missing():
    with paused("alpha=100 pause branches=400:300 raise=9", frequency=4000) as process:
        os.rename(LIVE, "moved.live")
        process.communicate("\n")
    os.rename("moved.live", LIVE)
    assert_times(read(), alpha=0.1)
    assert "could not grow" in report()


def test_a_file_that_has_taken_its_name_is_left_alone():
    with paused("alpha=100 pause branches=400:300", frequency=4000) as process:
        LIVE.unlink()
        LIVE.write_text("precious")
        resume(process)
    assert LIVE.read_text() == "precious"
    assert_times(read(Path(f"out.prof_{process.pid}")), alpha=0.1, branches=0.3)


@pytest.mark.parametrize("mode", MODES)
def test_a_program_that_flushes_all_the_time_still_gets_room(mode):
    steps = "thread forever flush end end branches=400:500 exit=0"
    assert_work(profiled(script(steps), **MODES[mode]).profile, branches=0.5)
