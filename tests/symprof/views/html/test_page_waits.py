"""The page's lists of locks and stalls, and its alarm for a deadlock."""

import json

import pytest

from harness import symprof
from harness.made_up_timelines import timed_process
from harness.picture_profiles import stalling_service


def listed(page, name):
    return " ".join(page.find(f"#{name}").text.split())


@pytest.mark.firefox_too
def test_a_lock_leads_to_its_waiters_and_its_holders(page, save):
    profile = save(stalling_service())
    page.open(profile).find("#show-locks").click()
    text = listed(page, "locks")
    assert "3.00 s (7.5%) lost by 2 threads longest 1.00 s at 2.000 s" in text
    assert "100.0% waited for in lookup 100.0% held by janitor 4, sleeping in checkpoint" in text

    page.press_button("#locks", "Waiters")
    assert (
        page.point(2, 50) == ("lookup", "3.00 s (7.5%)") and page.text("#details-name") == "lookup"
    )
    page.press_button("#locks", "Holders")
    assert page.point(2, 40)[0] == page.text("#details-name") == "checkpoint"
    assert page.flags() == ["--tagfocus=held_lock=^0x10$"]
    page.check_against_its_flags(profile)

    page.press_button("#locks", "longest")
    assert page.flags()[:2] == ["--from=2", "--to=3"]
    assert page.text("#locks output") == "2.00 s of that in this stretch"
    page.choose("[name=wait_on]", "Any")
    assert page.flags() == ["--from=2", "--to=3"] and not page.find("[name=wait_on]").is_displayed()


def test_locks_that_are_listed_as_one_are_kept_together(page, save):
    events = [
        (2, "serve;bucket", step, 1, dict(wait="lock", wait_on=f"0x{step + 1}0"))
        for step in range(9)
    ]
    events += [(1, "main;other", 0, 9, dict(wait="lock", wait_on="0x1000"))]
    events += [(3, f"main;crowd{n}", n, 1, dict(wait="lock", wait_on="0x1000")) for n in range(99)]
    profile = save(timed_process(1, events, wall=True))
    page.open(profile).press("w")
    assert "locks)" in page.texts("#locks strong")[-1]
    page.find("#locks article:last-of-type .actions button").click()
    assert page.names() == ["bucket", "serve"]
    page.check_against_its_flags(profile)
    assert "any of" in page.text("[name=wait_on] [hidden]")
    assert "holder unknown" in page.find("#locks").text


def test_a_stall_selects_its_stretch_and_its_thread(page, save):
    profile = save(stalling_service())
    page.open(profile).press("w")
    page.press("w")
    found = json.loads(symprof("--json", profile).stdout)["waits"]["stalls"]
    assert int(page.text("#stall-count")) == sum(len(series["times"]) for series in found)
    assert "2 stalls of up to 1.00 s waiting for 0x10 in lookup" in listed(page, "stalls")
    page.press_button("#stalls", "at 6.000 s, worker 2 and 1 more")
    assert page.flags() == ["--from=6", "--to=6.5", "--tagfocus=tid=2"]
    assert page.point(2, 50)[0] == page.text("#details-name") == "lookup"
    page.press_button("#stalls", "holder: janitor 4")
    assert page.flags() == ["--from=2", "--to=3", "--tagfocus=tid=4"]
    assert page.point(2, 40)[0] == "checkpoint"
    page.press("f")
    assert page.find("#functions").is_displayed() and not page.find("#stalls").is_displayed()


def test_a_deadlock_is_plain_to_see(page, save):
    events = [(1, "main;work", 0, 10)]
    for tid, other in (2, 3), (3, 2):
        stuck = dict(wait_on=f"0x{other}0", wait_holder=str(other), held_lock=f"0x{tid}0")
        events += [(tid, "run;work", 0, 4)]
        events += [(tid, f"run;take{other}", 4, 6, dict(stuck, wait="lock", wait_cycle="2"))]
    page.open(save(timed_process(1, events, wall=True)))
    (alarm,) = page.texts_in_view("#deadlocks p")
    assert "eadlock" in alarm and "0x20" in alarm and "0x30" in alarm
    assert not any("0x20" in note for note in page.texts("#notes li"))
    assert page.texts("#track-rows .name") == [
        *("app 1", "thread-2 2deadlocked", "thread-3 3deadlocked")
    ]
    assert [page.track_facts("thread-2 2", x)[""] for x in (20, 70)] == ["Running", "Deadlocked"]
    page.press_button("#deadlocks", "Show their stacks")
    assert [page.point(3, x)[0] for x in (25, 75)] == ["take3", "take2"]


def test_locks_need_no_timeline(page, save):
    bare = stalling_service()
    bare.timeline = None
    for sample in bare.samples:
        sample.events.clear()
    page.open(save(bare)).press("w")
    assert "3.00 s (7.5%) lost" in page.find("#locks").text
    assert not page.find("#show-stalls").is_displayed()
    page.open(f"--diff_base={save(bare)}", save(stalling_service())).press("w")
    assert "3.00 s → 3.00 s lost" in page.find("#locks").text
