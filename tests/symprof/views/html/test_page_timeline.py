"""The page's tracks. picture_profiles.stalling_service draws the ten seconds that most use."""

import itertools
import math
import re

import pytest

from harness.contrast import contrasts_in_document
from harness.made_up_timelines import timed_heap, timed_process
from harness.picture_profiles import HOSTILE_NAMES, as_shown, stalling_service
from harness.report_page import CONTROL, DOWN, END, ENTER, RIGHT, SHIFT, figures_in_text

WAITS = "cpu lock disk network pipe condition child polling sleep other".split()


def axis(page):
    return page.texts("#time-axis span")


@pytest.mark.firefox_too
def test_tracks_show_what_each_thread_did_when(page, save):
    page.open(save(stalling_service()))
    assert page.tracks() == ["All threads", "app 1", "worker 2", "worker 3", "janitor 4"]
    assert axis(page) == [f"{second} s" for second in range(10)]
    assert page.track_colours("worker 2", 19, 21, 29, 31, 62, 70) == [
        *("running", "lock", "lock", "running", "lock", "in the kernel")
    ]
    assert page.track_colours("worker 3", 70, 90) == ["running", "no free core"]
    assert [page.track_column("janitor 4", x)[-1] for x in (15, 25)] == ["sleep", "holds a lock"]
    runs = [
        (word, len([*run])) for word, run in itertools.groupby(page.track_column("All threads", 25))
    ]
    assert runs == [("lock", 15), ("child", 7), ("sleep", 7)]


def test_what_is_briefer_than_a_pixel_still_shows(page, save):
    events = [(1, "main;work", step / 1000, 0.0004) for step in range(5000)]
    page.open(save(timed_process(1, [*events, (1, "main;blink", 7.5, 0.0001)], seconds=10)))
    assert page.tracks() == ["app 1"]
    assert page.track_column("app 1", 25).count("running") == 6
    assert page.track_column("app 1", 60).count("running") == 0
    assert page.track_column("app 1", 75.0005).count("running") == 1


def test_tooltips_name_the_wait_and_the_holder(page, save):
    page.open(save(stalling_service()))
    assert page.track_facts("worker 2", 25) == {
        "": "Waiting for a lock",
        "For": "1.00 s, from 2.000 s to 3.000 s",
        "Lock": "0x10",
        "Stack": "lookup\nserve",
        "Holder": "janitor 4, sleeping",
        "Its stack": "checkpoint\ntidy",
    }
    assert re.fullmatch(r"worker 2 at 2\.(49|50)\d s", page.text("#tooltip p"))
    assert page.track_facts("janitor 4", 25)["Holds"] == "0x10"
    assert page.track_facts("worker 3", 10) == {"": "Running", "Stack": "parse\nserve"}
    assert page.track_facts("All threads", 25)["Waiting for a lock"] == "2 threads"


def test_a_wait_is_whole_and_blames_only_a_sure_holder(page, save):
    waiting = dict(wait="lock", wait_on="0x10")
    events = [
        (1, "main;lock", 0, 4, dict(waiting, wait_holder="2")),
        (1, "main;lock", 4, 4, dict(waiting, continues=True)),
        (1, "main;lock", 8, 2, waiting),
        (2, "other;innocent", 0, 10),
    ]
    page.open(save(timed_process(1, events, wall=True)))
    first, second = (page.track_facts("app 1", x) for x in (20, 60))
    assert first["For"] == second["For"] == "8.00 s, from 0.000 s to 8.000 s"
    assert (first["Holder"], second["Holder"]) == ("thread-2 2", "not known")
    assert "Its stack" not in first


@pytest.mark.firefox_too
def test_clicking_a_track_keeps_its_thread_under_all_its_names(page, save):
    events = [(1, "main;a", 0, 4), (2, "b", 0, 1), (2, "c", 1, 3, dict(thread="renamed"))]
    profile = save(timed_process(1, events))
    page.open(profile).mouse(*page.track_spot("renamed 2", 50), clicks=1)
    assert page.flags() == ["--tagfocus=tid=2"] and page.names() == ["c", "b"]
    page.check_against_its_flags(profile)
    assert [page.track_colours(name, 50) for name in ("app 1", "renamed 2")] == [
        *(["(running)"], ["running"])
    ]
    page.mouse(*page.track_spot("renamed 2", 60), clicks=1)
    assert page.flags() == [] and "a" in page.names()


def test_the_legend_and_the_search_light_their_times(page, save):
    page.open(save(stalling_service())).press_button("#track-legend", "lock")
    assert page.flags() == ["--tagfocus=wait=^lock$"] and page.names() == ["lookup", "serve"]
    assert page.track_colours("worker 2", 10, 25) == ["(running)", "lock"]
    page.press("r")
    page.search("parse")
    assert page.track_colours("worker 2", 10, 25) == ["running", "(lock)"]


def test_processes_group_their_threads_and_heaps(page, save):
    files = [
        timed_process(1, [(1, "make", 0, 10)], program="make", root=1),
        timed_process(5, [(5, "a", 0, 2), (6, "b", 1, 1)], start=4, program="cc"),
        timed_heap(5, [(0, 2**20), (1, 4 * 2**20)], 2, start=4, program="cc"),
    ]
    page.open(*map(save, files))
    inner = [" Heap in use", " app 5", " thread-6 6"]
    assert page.tracks() == ["All threads", "make 1", "cc 5", *inner]
    assert page.track_colours("thread-6 6", 45, 55, 65) == ["", "running", ""]
    heap = [page.track_column("Heap in use", x).count("other") for x in (35, 45, 55, 65)]
    assert heap == [0, 4, 15, 0]
    assert [page.track_facts("Heap in use", x)[""] for x in (45, 55, 65)] == [
        *("1 MB in use", "4 MB in use", "No reading")
    ]
    page.mouse(*page.track_spot("cc 5", 50), clicks=1)
    assert page.tracks() == ["All threads", "make 1", "cc 5"]
    assert [page.track_column("cc 5", x).count("running") for x in (45, 55)] == [8, 15]
    for expected in inner, []:
        page.find("#fold-processes").click()
        assert page.tracks()[3:] == expected


def test_a_heap_alone_has_its_track(page, save):
    page.open(save(timed_heap(5, [(0, 100), (1, 300)], 2)))
    assert page.tracks() == ["Heap in use"] and not page.find("#from").is_displayed()
    page.drag("Heap in use", 20, 60)
    assert page.track_facts("Heap in use", 75)[""] == "300 B in use"
    assert page.names() == ["grow", "main"] and "from" not in page.driver.current_url


def test_idle_threads_go_in_one_step(page, save):
    profile = save(stalling_service())
    page.open(profile).press_button("#view-tools", "Hide 1 idle thread")
    assert page.tracks() == ["Busy threads", "worker 2", "worker 3", "janitor 4"]
    assert page.flags() == ["--no-idle"] and "join" not in page.names()
    page.check_against_its_flags(profile)
    page.type_stretch(0.5, 1.5)
    assert "nap" in page.names()
    page.check_against_its_flags(profile)


@pytest.mark.firefox_too
def test_zoom_and_pan_leave_the_figures_alone(page, save):
    page.open(save(stalling_service()))
    figures = page.figures()
    page.find("#zoom-in").click()
    assert axis(page)[0] == "2.5 s" and page.track_colours("worker 2", 5, 15) == ["lock", "running"]
    page.find("#pan").send_keys(END)
    assert axis(page)[0] == "5.0 s"
    page.find("#whole-run").click()
    page.turn_wheel(*page.track_spot("worker 2", 0.1), -400, CONTROL)
    page.wait_for(lambda: axis(page)[:2] == ["0.2 s", "0.4 s"])
    page.turn_wheel(*page.track_spot("worker 2", 50), 600, SHIFT)
    page.wait_for(lambda: axis(page)[0] == "1.4 s")
    assert page.figures() == figures
    page.type_stretch(6, 6.5)
    page.find("#zoom-to-stretch").click()
    assert page.track_colours("worker 2", 2, 8, 92, 98) == [
        *("running", "lock", "lock", "in the kernel")
    ]


@pytest.mark.firefox_too
def test_the_keyboard_does_it_all(page, save):
    page.open(save(stalling_service())).press("l")
    page.press(DOWN + 11 * RIGHT)
    assert page.text("#tooltip strong") == "Waiting for a lock"
    page.press(SHIFT + 3 * RIGHT)
    page.press(ENTER + "z")
    assert page.flags() == ["--from=2.2", "--to=2.8", "--tagfocus=tid=2"]
    assert axis(page)[0] == "2.20 s"
    page.press("0")
    assert axis(page)[0] == "0 s"


def test_a_thousand_threads_have_rows_only_in_view(page, save):
    events = [(tid, "work", tid / 100, 0.5) for tid in range(1, 1001)]
    page.open(save(timed_process(1, events)))
    assert len(page.tracks()) < 20
    page.press("l")
    page.press(END + ENTER)
    assert page.tracks()[-1] == "thread-1000 1000" and page.flags() == ["--tagfocus=tid=1000"]
    assert page.track_colours("thread-1000 1000", 90, 98) == ["", "running"]
    page.type_stretch(0, 0.02)
    page.run("arguments[0].focus()", page.find("[name=tid]"))
    assert {"1 app (100.0%)", "2 thread-2 (none)"} <= {*page.menus()["tid"]}


def test_tracks_follow_the_view_and_the_filters(page, save):
    page.open(save(timed_process(1, [(tid, f"f{tid}x", tid, 0.9) for tid in range(1, 101)])))
    page.search("f80x")
    assert "thread-80 80" in page.tracks()
    page.type_stretch(40.2, 42.5)
    page.find("#zoom-to-stretch").click()
    assert page.tracks()[1:] == [f"thread-{tid} {tid}" for tid in (40, 41, 42)]


def test_dropped_events_are_marked_and_not_selected(page, save):
    recorded = timed_process(1, [(1, "main;late", 4, 6)]).add(["early", "main"], 4000, pid=1, tid=1)
    recorded.timeline.dropped_until_us = 4_000_000
    profile = save(recorded)
    page.open(profile)
    assert page.text("#dropped") == "Events before 4.000 s were dropped"
    assert page.bounds("#dropped")["right"] == pytest.approx(page.track_spot("app 1", 40)[0], abs=1)
    assert page.track_facts("app 1", 20) == {"": "Its events were dropped"}
    assert page.figures() == figures_in_text(profile)
    page.drag("app 1", 20, 70)
    assert page.flags()[0] == "--from=4" and page.text("#stretch-caveat") == ""
    page.check_against_its_flags(profile)
    page.type_stretch(1, 5)
    assert "too low" in page.text("#stretch-caveat")


def test_without_a_timeline_the_page_says_how_to_get_one(page, shop_profile):
    page.open(shop_profile)
    for part in "#timeline", "#show-chart", "#list-tabs":
        assert not page.find(part).is_displayed()
    figures = page.figures()
    page.driver.get(page.path.as_uri() + "#from=0.1&to=0.2&chart=true&noIdle=true&list=stalls")
    page.press("low")
    assert page.figures() == figures and page.point(1, 50)[0] == "main"
    page.find("#no-timeline").click()
    assert "CPUPROFILE_TIMELINE=1" in page.find("#help").text


def test_hostile_names_stay_text_in_tracks_and_waits(page, save):
    for name in HOSTILE_NAMES[:3] + HOSTILE_NAMES[-2:]:
        function = name.replace(";", ",")
        profile = save(stalling_service(worker=name, lock=name, function=function))
        page.open(profile)
        facts = page.track_facts(f"{as_shown(name)} 2", 25)
        assert (facts["Lock"], facts["Stack"]) == (name, f"{function}\nserve")
        assert page.text("#locks strong") == name and function in page.texts("#stalls b")
        page.press("w")
        page.press_button("#locks", "Waiters")
        page.check_against_its_flags(profile)
        assert len(page.texts("script")) == 2 and not page.texts("img")


# Machado, Oliveira and Fernandes (2009): protanopia, deuteranopia and tritanopia, in linear RGB.
EYES = [
    [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    [(0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)],
    [(0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)],
    [(1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)],
]


def as_seen(colour, eye):
    linear = [(int(part) / 255) ** 2.2 for part in re.findall(r"\d+", colour)]
    return [255 * max(sum(map(math.prod, zip(row, linear))), 0) ** (1 / 2.2) for row in eye]


@pytest.mark.parametrize("theme", ["", "t"])
def test_colours_stay_apart_for_the_colour_blind(page, save, theme):
    events = [(1, "main", place, 1, dict(wait=wait)) for place, wait in enumerate(WAITS)]
    events += [(1, "main", 10, 1), (1, "main", 11, 1, dict(mode="kernel"))]
    page.open(save(timed_process(1, events, wall=True))).press(theme + "l")
    script = """return [...document.querySelectorAll("#track-legend .swatch")].map((swatch) =>
        [swatch.parentElement.textContent, swatch.className,
         getComputedStyle(swatch).backgroundColor])"""
    legend = page.run(script)
    assert len(legend) == 12
    alike = [
        (a[0], b[0])
        for (a, b), eye in itertools.product(itertools.combinations(legend, 2), EYES)
        if a[1] == b[1] and math.dist(as_seen(a[2], eye), as_seen(b[2], eye)) < 35
    ]
    assert alike == []
    assert {text: ratio for text, ratio in contrasts_in_document(page).items() if ratio < 4.5} == {}


@pytest.mark.parametrize("size", [(800, 720), (1366, 768)])
def test_the_timeline_leaves_room_for_the_rest(page, save, size):
    page.open(save(stalling_service()), size=size).type_stretch(1, 2)
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    before = page.bounds("#graph")["top"]
    assert page.bounds("#flame")["height"] > 100 and page.bounds("#functions")["height"] > 100
    page.find("#fold-timeline").click()
    assert page.bounds("#graph")["top"] < before - 130 and page.find("#from").is_displayed()
