"""How the page looks: in small and large windows, and in both themes."""

import re

import pytest

from harness import pprof
from harness.contrast import contrasts_in_boxes, contrasts_in_document
from harness.picture_profiles import PERIOD, before_and_after, colourful, counted
from harness.report_page import TAB

SIZES = [(800, 720), (1280, 720), (1920, 1080)]


@pytest.mark.firefox_too
def test_themes(page, shop_profile):
    def brightness():
        paper = page.find("body").value_of_css_property("background-color")
        return int(re.search(r"\d+", paper)[0]), sum(page.colour(1, 50)[:3]) / 3

    page.open(shop_profile)
    assert min(brightness()) > 150
    page.find("#theme").click()
    assert max(brightness()) < 110
    page.reload()
    assert max(brightness()) < 110
    page.press("t")
    page.reload()
    assert min(brightness()) > 150


@pytest.mark.parametrize("size", [(1024, 600), (1366, 650), (2560, 1300)])
@pytest.mark.firefox_too
def test_layout_fits_the_window(page, shop_profile, size):
    page.open(shop_profile, size=size)
    for panel in "#flame", "#functions", "#details":
        bounds = page.bounds(panel)
        assert bounds["right"] <= size[0] and bounds["bottom"] <= size[1]
        assert bounds["width"] > 400 and bounds["height"] > 130
    assert page.run("return document.documentElement.scrollWidth") <= size[0]


def wordy(**counts):
    """With as long a header as a recording has, and two notes."""
    profile = counted(**counts).add(["lost", "[truncated: no unwind data]"], 200, mode="kernel")
    profile.comments += [f"Remark {number}: " + "word " * 8 for number in range(4)]
    profile.add_facts(version=1, pid=7, end="normal", cpu_ns=400 * PERIOD, wall_ns=9000 * PERIOD)
    return profile


@pytest.mark.firefox_too
@pytest.mark.parametrize("size", SIZES)
def test_nothing_is_cut_off(page, save, size):
    page.open(save(wordy(work=200)), size=size)
    assert len(page.texts("#facts li")) >= 6 and len(page.texts("#notes li")) >= 2
    for part in (
        "#facts li",
        "#notes li",
        "#details-name",
        "#callers .name",
        "#functions",
        "#details",
    ):
        assert page.texts_in_view(part) == page.texts(part)


def test_lines_that_would_fill_the_window_wait_behind_a_button(page, save):
    profile = counted(work=5)
    profile.comments += [f"Remark {number}: " + "word " * 30 for number in range(30)]
    page.open(save(profile), size=(1280, 720))
    *shown, button = page.texts_in_view("#facts li")
    lines = page.texts("#facts li")[:-1]
    assert shown == lines[: len(shown)] and button == f"Show {len(lines) - len(shown)} more"
    assert page.texts_in_view("#details-name") == ["work"]
    page.find("#facts button").click()
    assert page.texts_in_view("#facts li") == [*lines, "Show fewer"]


@pytest.mark.firefox_too
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("compares", [False, True])
def test_names_keep_what_tells_them_apart(page, save, size, compares):
    module = "_json.cpython-311-x86_64-linux-gnu.so"
    names = ["python3.11+0x1a2b30", f"{module}+0x4f10", f"{module}+0x4f80", "a::" * 40 + "work"]
    profile = pprof.Profile(period=PERIOD)
    for name in names:
        profile.add([name, names[1]], 100)
    base = [f"--diff_base={save(counted(other=1))}"] if compares else []
    page.open(*base, save(profile), size=size).select_function(names[1])
    script = """return [...document.querySelectorAll(arguments[0] + " .name span")]
        .filter((part) => part.scrollWidth <= part.clientWidth).map((part) => part.textContent)"""
    assert {"python3.11", "+0x1a2b30", "+0x4f10", "+0x4f80", "work"} <= {
        *page.run(script, "#functions")
    }
    assert {"+0x1a2b30", "+0x4f80"} <= {*page.run(script, "#callees")}


def test_a_narrow_box_keeps_the_end_of_an_offset(page, save):
    page.open(save(counted(wide=96, **{"app+0x7f4d20": 4})))
    assert any(re.fullmatch("…7?f?4?d20", text) for text in contrasts_in_boxes(page))


@pytest.mark.parametrize("theme", ["", "t"])
@pytest.mark.parametrize("compares", [False, True])
def test_all_text_has_enough_contrast(page, save, tmp_path, theme, compares):
    page.open(*(before_and_after(tmp_path) if compares else [save(colourful())]), size=(1920, 1080))
    page.press(theme + "f")
    for step in lambda: None, lambda: page.search("e" + TAB), lambda: page.click(2, 1):
        step()
        in_boxes = contrasts_in_boxes(page)
        assert any("%" in text for text in in_boxes)
        assert {text: ratio for text, ratio in in_boxes.items() if ratio < 4.5} == {}
    page.press("v")
    in_document = contrasts_in_document(page)
    assert len(in_document) > 30
    assert {text: ratio for text, ratio in in_document.items() if ratio < 4.5} == {}
