"""--flame's script: layout, zoom and search."""

import pytest

from harness import pprof, symprof
from harness.picture_profiles import PERIOD, before_and_after, counted, crowded
from harness.report_page import ESCAPE

# For each line of text: its colour, and that of its box or else of the paper, as it is painted.
COLOURS = """
const channels = (element) => getComputedStyle(element).fill.match(/\\d+/g).map(Number);
const opacity = (element) =>
    element ? getComputedStyle(element).opacity * opacity(element.parentElement) : 1;
const painted = (element) => channels(element).map((c) => 255 - (255 - c) * opacity(element));
return [...document.querySelectorAll("text")].map((text) => [
    painted(text),
    text.closest("#frames") ? painted(text.previousElementSibling) : [255, 255, 255],
]);"""


def box(index):
    return f"#frames g:nth-child({index + 1}) rect"


def search(page, query):
    """Answers in place of the dialog, which the driver for Firefox cannot reach."""
    page.run("window.prompt = () => arguments[0]", query)
    page.find("#search").click()
    return page.text("#matched")


def names(page, selector):
    return [title.rsplit(" (", 1)[0] for title in page.texts(f"{selector} > title")]


def press(page, key):
    stroke = [{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]
    page.driver.execute("actions", {"actions": [{"type": "key", "id": "key", "actions": stroke}]})


def luminance(colour):
    linear = [c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.firefox_too
def test_zoom_and_search(page, shop_profile):
    page.open(shop_profile, view="flame").find(box(5)).click()
    whole = page.bounds(box(0))["width"]
    assert page.bounds(box(6))["width"] == pytest.approx(0.6 * whole, abs=1)
    assert not page.find(box(3)).is_displayed()
    page.find("#reset").click()
    assert page.bounds(box(3))["width"] == pytest.approx(0.5 * whole, abs=1)
    assert search(page, "parse|strlen|walk") == "parse|strlen|walk: Matched 78.00%"


@pytest.mark.firefox_too
def test_fills_any_window_and_cuts_nothing_off(page, tmp_path):
    old, new = before_and_after(tmp_path)
    commented = pprof.read(new)
    commented.comments.append("long " * 50 + "last")
    page.open(old, commented.write(new), view="flame")
    for width in 1920, 1280, 800, 500:
        page.browser.set_viewport(width, 720)
        page.settle()
        assert page.bounds(box(0))["width"] == pytest.approx(width - 20, abs=1)
        caption, frames = page.bounds("#caption"), page.bounds("#frames")
        assert caption["right"] <= width and caption["bottom"] < frames["top"]
        assert frames["bottom"] <= page.bounds("#pointed")["top"]
        assert any(text.endswith("long last") for text in page.texts("#caption text"))
        assert page.text("#pointed").startswith("No clear change from before.prof")
        assert page.bounds("#pointed")["right"] <= width


def test_as_an_image_it_scales_to_its_place(page, shop_profile, tmp_path):
    symprof("--flame", "-o", tmp_path / "image.svg", shop_profile)
    (tmp_path / "holder.html").write_text('<p style="width: 700px"><img src="image.svg"></p>')
    page.driver.get((tmp_path / "holder.html").as_uri())
    assert page.bounds("img")["width"] == 700


def test_cancel_keeps_the_search(page, shop_profile):
    page.open(shop_profile, view="flame").find("#search").click()
    page.driver.switch_to.alert.send_keys("strlen")
    page.driver.switch_to.alert.accept()
    before = page.text("#matched")
    page.find("#search").click()
    page.driver.switch_to.alert.dismiss()
    assert (page.text("#matched"), names(page, ".found")) == (before, ["strlen"] * 2)
    press(page, ESCAPE)
    assert (page.text("#matched"), names(page, ".found")) == ("", [])


@pytest.mark.parametrize(
    "query, found, status",
    [
        ("[kernel]", ["[kernel]"], "Matched 10.00%"),
        ("kernel", ["[kernel]"], "Matched 10.00%"),
        ("operator()", ["less::operator()"], "Matched 40.00%"),
        ("operator[] ", ["map::operator[]"], "Matched 30.00%"),
        ("f(char*)", ["f(char*)"], "Matched 20.00%"),
        ("^re.d$", ["read"], "Matched 10.00%"),
        ("all", [], "No match"),
        ("read(", [], "Neither part of a name nor a valid pattern"),
    ],
)
def test_names_match_as_typed(page, save, query, found, status):
    profile = counted(**{"less::operator()": 40, "map::operator[]": 30, "f(char*)": 20})
    page.open(save(profile.add(["read", "main"], 10, mode="kernel")), view="flame")
    assert search(page, query) == f"{query.strip()}: {status}"
    assert names(page, ".found") == found


def test_matches_in_narrow_frames_are_found(page, save):
    page.open(save(crowded().add(["speck", "wide", "main"], 1)), view="flame")
    assert "only narrow frames" in search(page, "narrow77")
    assert names(page, ".leads-to-match") == ["all", "main", "[10000 narrow frames]"]
    assert "only narrow frames" in search(page, "speck")
    assert names(page, ".leads-to-match") == ["all", "main", "wide"]
    assert "at least 50.00%" in search(page, "wide|narrow77")
    assert "No match" in search(page, "frames")


@pytest.mark.firefox_too
def test_steps_to_deep_matches(page, save):
    profile = pprof.Profile(period=PERIOD).add(["wide", "main"], 995).add(["goal2", "main"], 2)
    page.open(save(profile.add(["goal1", *["deep"] * 150, "main"], 3)), view="flame")
    search(page, "goal")
    assert set(names(page, ".leads-to-match")) == {"all", "main", "deep"}
    for key, number in ("n", 1), ("n", 2), ("n", 1), ("N", 2):
        press(page, key)
        page.settle()
        match = page.bounds(".found:not(.out-of-view) rect")
        assert page.texts(".found:not(.out-of-view) text") == [f"goal{number}"]
        assert 0 < match["top"] < match["bottom"] < page.bounds("#matched")["top"] < 1000
        assert page.text("#matched").endswith(f"({number} of 2)")


@pytest.mark.parametrize("is_comparison", [False, True])
def test_contrast(page, save, tmp_path, is_comparison):
    profile = pprof.Profile().add(["[lost: x]"], 9).add(["jit_[j]"], 9, mode="kernel")
    for number in range(120):
        module = pprof.Mapping(number % 12 << 12, 1 << 20, path=f"/m{number % 12}")
        profile.add([pprof.Location(module.start, module, (pprof.Line(f"f{number}"),))], 9)
    page.open(*before_and_after(tmp_path) if is_comparison else [save(profile)], view="flame")
    pairs = page.run(COLOURS)
    search(page, "grew|f1")
    page.find(box(2)).click()
    for ink, paper in pairs + page.run(COLOURS):
        assert (luminance(paper) + 0.05) / (luminance(ink) + 0.05) >= 4.5
