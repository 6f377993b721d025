"""A stretch of time that is selected in the page, and the flame chart."""

import random

import pytest

from harness import pprof, symprof
from harness.made_up_timelines import timed_heap, timed_process
from harness.picture_profiles import stalling_service
from harness.report_page import BACKSPACE, DOWN, ENTER, ESCAPE, RIGHT, UP


def selected_seconds(page):
    return [float(page.find(box).get_property("value")) for box in ("#from", "#to")]


@pytest.mark.firefox_too
def test_dragging_selects_for_the_graph_and_the_tables(page, save):
    profile = save(stalling_service())
    page.open(profile).drag("worker 2", 28, 15)
    assert selected_seconds(page) == pytest.approx([1.5, 2.8], abs=0.01)
    assert page.bounds("#stretch")["x"] == pytest.approx(page.track_spot("app 1", 15)[0], abs=1.5)
    page.check_against_its_flags(profile)

    page.drag("app 1", 28, 50)  # by its edge
    assert selected_seconds(page) == pytest.approx([1.5, 5], abs=0.01)
    page.type_stretch(1.5, 2.5)
    assert page.flags() == ["--from=1.5", "--to=2.5"]
    assert page.figures()["lookup"] == [1000, 25, 1000, 25]
    assert page.point(1, 25) == ("serve", "2.00 s (50.0%)")
    page.select_function("serve")
    assert [row[0] for row in page.rows("#callees")] == ["1.00 s", "1.00 s"]


def test_the_source_follows(page, save, tmp_path):
    source = tmp_path / "loop.c"
    source.write_text("first();\nsecond();\n")
    profile = timed_process(1, [], seconds=4)
    for line in 1, 2:
        place = pprof.Location(lines=(pprof.Line("loop", str(source), line),))
        profile.add_event([place], 2 * line - 2, 2, pid=1, tid=1)
    page.open(save(profile)).type_stretch(1.5, 3)
    assert [row[0] for row in page.rows("#source tbody")] == ["500 ms", "1.00 s"]


def jumble(pid, start, seconds):
    """Its events overlap and begin before it does, and some of its time has none."""
    chance = random.Random(pid)
    events = [
        (pid + chance.randrange(3), f"main;{chance.choice('abc')};{chance.choice('xyz')}")
        + (chance.uniform(-0.01, seconds - 0.02), chance.uniform(0.001, 0.02))
        for _ in range(round(100 * seconds))
    ]
    profile = timed_process(pid, events, seconds, start, root=int(start == 0))
    return profile.add(["[lost: not sampled]"], 70, pid=pid).add(["x", "a", "main"], 30, pid=pid)


@pytest.mark.parametrize(
    "options",
    [[], ["--focus=^a$"], ["--tagignore=tid=11", "--relative_percentages"], ["--from=0.7"]],
)
def test_stretches_agree_with_the_command_line(page, save, options):
    files = [save(jumble(10, 0, 4)), save(jumble(20, 1, 1)), save(jumble(30, 2.5, 1))]
    page.open(*options, *files)
    stretches = [(0.8, 2.2), (1.2345, 1.3), (0.9, ""), (2.4, 9)]
    for stretch in stretches if "--from=0.7" in options else [*stretches, ("", 0.3), ("", 9)]:
        page.type_stretch(*stretch)
        page.check_against_its_flags(*(o for o in options if o != "--from=0.7"), *files)


def test_a_stretch_composes_and_is_in_the_history(page, save):
    profile = save(stalling_service())
    page.open(profile).type_stretch(6, 9)
    whole_stretch = page.figures()
    page.choose("[name=thread]", "worker (50.0%)")
    assert page.text("#kept") == "Kept 6.00 s (50.0%) of 12.00 s"
    page.check_against_its_flags(profile)
    page.search("render")
    assert page.text("#matched") == "Matched 5.00 s (41.7%)"
    page.reload()
    assert page.flags() == ["--from=6", "--to=9", "--tagfocus=thread=^worker$"]
    page.driver.back()
    page.driver.back()
    page.wait_for(lambda: page.figures() == whole_stretch)
    page.press(ESCAPE)
    assert page.flags() == [] and not page.find("#stretch").is_displayed()
    page.check_against_its_flags(profile)


def test_an_address_may_hold_nonsense(page, save):
    figures = page.open(save(stalling_service())).figures()
    for fields in "from=5&to=2", "from=-1&to=x", "to=0", "from=Infinity&list=x":
        page.driver.get(f"{page.path.as_uri()}#{fields}")
        page.settle()
        assert page.figures() == figures
    page.driver.get(f"{page.path.as_uri()}#from=50&chart=true")
    page.settle()
    assert page.find("#details").text == "No sample in this stretch passes all the filters."


def test_the_heap_has_no_stretches(page, save):
    files = save(stalling_service()), save(timed_heap(1, [(0, 100), (5, 300)], 10))
    page.open("--inuse_space", *files).drag("worker 2", 21, 29)
    assert page.flags()[0] == "--sample_index=wall" and page.names()[0] == "lookup"
    page.check_against_its_flags(*files)
    page.choose("#type", "Bytes in use")
    assert page.rows()[0][:2] == ["300 B", "100.0%"] and page.flags() == []
    assert "whole run" in page.text("#stretch-caveat")


def test_two_stretches_give_the_flags_that_compare_them(page, save):
    profile = save(stalling_service())
    page.open(profile).type_stretch(0.5, 1.5)
    page.find("#set-base").click()
    assert page.flags() == []
    page.type_stretch(2, 3)
    assert page.flags() == ["--base-from=0.5", "--base-to=1.5", "--from=2", "--to=3"]
    page.open(*page.flags(), profile)
    changes = {row[-2]: row[0] for row in page.rows() if len(row) > 1}
    assert (changes["lookup"], changes["parse"]) == ("+2.00 s", "−2.00 s")
    assert not page.find("#timeline").is_displayed()


@pytest.mark.firefox_too
def test_the_chart_has_one_thread_in_time_order(page, save):
    page.open(save(stalling_service())).press("o")
    assert page.text("#chart-thread") == "worker 2"
    assert [page.point(2, x) for x in (10, 25, 50)] == [
        ("parse", "2.00 s, from 0.000 s to 2.000 s"),
        ("lookup", "1.00 s, from 2.000 s to 3.000 s"),
        ("parse", "3.00 s, from 3.000 s to 6.000 s"),
    ]
    assert page.point(1, 50) == ("serve", "10.00 s, from 0.000 s to 10.000 s")
    page.mouse(*page.track_spot("worker 3", 50), clicks=1)
    assert page.text("#chart-thread") == "worker 3"
    assert [page.point(3, x) and page.tooltip()[0] for x in (25, 50, 90)] == [
        *("[blocked]", None, "[no free core]")
    ]
    page.click(2, 62)
    assert selected_seconds(page) == [6, 6.5] and page.text("#details-name") == "lookup"
    assert page.texts("#chart-axis span")[0] == "6.00 s"
    page.press(BACKSPACE)
    assert page.flags() == ["--tagfocus=tid=3"]


def test_the_keyboard_walks_the_chart(page, save):
    page.open(save(stalling_service())).press("og")
    page.press(3 * UP + 2 * DOWN + 3 * RIGHT + DOWN)
    assert page.tooltip() == ("[blocked]", "500 ms, from 6.000 s to 6.500 s")
    page.press(UP + ENTER)
    assert selected_seconds(page) == [6, 6.5]


def test_the_chart_keeps_gaps_and_gathers_brief_frames(page, save):
    brief = [(1, f"main;{'ab'[step % 2]}", 6 + step / 1000, 0.001) for step in range(4000)]
    page.open(save(timed_process(1, [(1, "main;a", 0, 2), (1, "main;a", 4, 1), *brief]))).press("o")
    assert [page.point(1, x) and page.tooltip()[1][:6] for x in (10, 30, 45, 80)] == [
        *("2.00 s", None, "1.00 s", "4.00 s")
    ]
    for _ in range(2):
        assert page.point(2, 75)[0] == "Brief frames"
        page.click(2, 75)
    assert page.point(2, 50)[0] in "ab" and page.tooltip()[1].startswith("1 ms")


def test_the_chart_spans_a_preemption_but_does_not_count_it(page, save):
    turns = [(1, "main;a", step / 100, 0.004) for step in range(100)]
    turns[50] = (1, "main;a", 0.5, 0.004, dict(mode="kernel"))
    page.open(save(timed_process(1, turns))).press("o")
    assert page.point(2, 30) == ("a", "994 ms, from 0.000 s to 0.994 s")
    assert page.texts("#tooltip dd")[1] == "400 ms"
    page.choose("[name=mode]", "user")
    assert page.point(2, 31) == ("a", "494 ms, from 0.000 s to 0.494 s")


def test_the_svg_too_shows_the_wait_for_a_core(save):
    assert "[no free core]" in symprof("--flame", save(stalling_service())).stdout
