"""The page's flame graph. picture_profiles.shop draws the tree that most of these walk."""

import pytest

from harness import pprof
from harness.picture_profiles import PERIOD, counted, crowded, faulting, ladder
from harness.report_page import (
    BACKSPACE,
    DOWN,
    ENTER,
    ESCAPE,
    RIGHT,
    ROW_HEIGHT,
    TAB,
    UP,
    figures_in_text,
    number,
)


def test_kernel_time_without_a_stack_is_one_kernel_box(page, save):
    profile = pprof.Profile().add(["[kernel: no stack]"], 6, mode="kernel")
    page.open(save(profile.add(["read"], 4, mode="kernel")))
    assert page.colour(1, 30) == page.colour(2, 80)
    assert page.point(1, 30)[0] == "[kernel: no stack]" and page.point(2, 30) is None
    assert page.point(2, 80)[0] == "[kernel]"


def test_boxes_are_as_wide_as_their_cost(page, shop_profile):
    page.open(shop_profile)
    assert page.point(2, 79) == ("serve", "800 ms (80.0%)")
    assert page.point(2, 81) == ("walk", "200 ms (20.0%)")
    assert page.point(4, 19) == ("strlen", "200 ms (20.0%)")
    assert page.point(4, 21) is None


def test_zoom_and_history(page, shop_profile):
    page.open(shop_profile).click(3, 60)
    assert page.text("#details-name") == "render"
    assert page.point(4, 59) == ("escape", "180 ms (18.0%)")
    assert page.point(4, 61) == ("write", "120 ms (12.0%)")
    page.driver.back()
    assert page.point(3, 10)[0] == "parse"
    page.driver.forward()
    assert page.point(3, 10)[0] == "render"
    page.reload()
    assert page.point(3, 10)[0] == "render"
    page.click(1, 50)
    assert page.point(3, 10)[0] == "parse"


def test_inverted_view_starts_from_self_cost(page, shop_profile):
    page.open(shop_profile).find("#inverted").click()
    assert page.point(1, 15) == ("parse", "300 ms (30.0%)")
    assert page.point(1, 40) == ("strlen", "280 ms (28.0%)")
    assert page.point(2, 40) == ("parse", "200 ms (20.0%)")
    assert page.point(2, 55) == ("escape", "80 ms (8.0%)")


def test_graph_of_one_function_merges_its_calls(page, shop_profile):
    page.open(shop_profile).select_function("strlen")
    page.find("#focus-callers").click()
    assert page.point(1, 99) == ("strlen", "280 ms (28.0%)")
    assert page.point(2, 75) == ("escape", "80 ms (8.0%)")
    page.find("#unfocus").click()
    assert page.point(0, 50) == ("all", "1.00 s (100.0%)")


def test_split_by_a_label(page, shop_profile):
    page.open(shop_profile).choose("#group", "Split by thread")
    assert page.point(1, 69) == ("front", "700 ms (70.0%)")
    assert page.point(1, 71) == ("back", "300 ms (30.0%)")


def test_kinds_of_frame_are_told_apart(page, shop_profile):
    page.open(shop_profile)
    spots = {"shop": (3, 65), "shop · inlined": (4, 60), "libc.so.6": (4, 75), "kernel": (5, 75)}
    for description, spot in spots.items():
        page.point(*spot)
        assert description in page.text("#tooltip p")
    assert len({tuple(page.colour(*spot)) for spot in spots.values()}) == len(spots)
    assert page.texts("#legend > *") == ["shop60.0%", "libc.so.640.0%", "inlined", "kernel"]


@pytest.mark.firefox_too
def test_keyboard_alone(page, shop_profile):
    page.open(shop_profile).press("g")
    page.press(DOWN, DOWN, DOWN, RIGHT)
    assert page.tooltip() == ("render", "300 ms (30.0%)")
    page.press(ENTER, DOWN)
    assert (page.text("#details-name"), page.tooltip()[0]) == ("escape", "escape")
    page.press(BACKSPACE, UP)
    assert (page.text("#details-name"), page.tooltip()[0]) == ("main", "main")
    page.press(ESCAPE)
    assert page.point(2, 90)[0] == "walk"
    page.press("r", "f")
    page.press(DOWN)
    assert page.text("#details-name") == "strlen"
    page.press("i", "?")
    assert page.find("#inverted").get_attribute("aria-pressed") == "true"
    assert page.find("#help").is_displayed()


@pytest.mark.firefox_too
def test_inverted_leaves_are_those_of_text(page, save):
    profile = save(faulting())
    leaves = {name: row[:2] for name, row in figures_in_text(profile).items() if row[0]}
    assert list(leaves)[0] == "memset"
    page.open(profile).find("#inverted").click()
    start = 0
    for name, (flat, percent) in leaves.items():
        assert page.point(1, start + percent / 2) == (name, f"{flat:.0f} ms ({percent:.1f}%)")
        start += percent
    assert page.point(1, 5)[0] == "memset" and "in the kernel300 ms" in page.text("#tooltip")
    assert page.is_underlined(1, 29) and not page.is_underlined(1, 31)
    page.find("#show-tree").click()
    assert {
        name: [number(f) for f in row] for *row, name, _ in page.rows("#tree-rows")[1:]
    } == leaves


def test_programs_stand_apart_unless_calls_are_merged(page, save):
    page.open(save(faulting()))
    assert page.point(1, 10)[0] == "cc"
    page.press("d")
    assert page.point(1, 99) == ("memset", "400 ms (40.0%)")
    page.press("r", "i")
    page.choose("#group", "Split by program")
    assert [page.point(row, 10)[0] for row in (1, 2)] == ["cc", "memset"]


@pytest.mark.firefox_too
def test_narrow_frames_open(page, save):
    page.open(save(crowded()))
    for _ in range(2):
        assert page.point(2, 95)[0].endswith("narrow frames")
        page.click(2, 95)
    name, total = page.point(2, 95)
    assert name.startswith("narrow9") and total == "10 ms (0.01%)"
    page.reload()
    assert page.point(2, 95)[0] == name
    page.click(1, 50)
    assert page.point(2, 25)[0] == "wide"


def test_narrow_frames_open_from_the_keyboard(page, save):
    page.open(save(counted(wide=10000, **{f"narrow{i:02}": 1 for i in range(20)}))).press("g")
    page.press(DOWN, DOWN, RIGHT)
    assert page.tooltip() == ("20 narrow frames", "200 ms (0.20%)")
    page.press(ENTER, RIGHT)
    assert page.tooltip()[0] == page.text("#details-name") == "narrow01"
    page.press(BACKSPACE, DOWN)
    assert page.tooltip()[0] == "wide"


def test_a_graph_without_names_offers_the_call_tree(page, save, shop_profile):
    assert not page.open(shop_profile).find("#too-narrow").is_displayed()
    page.open(save(counted(**{f"f{index:03}": 1 for index in range(100)}))).press("i")
    page.find("#too-narrow").click()
    assert page.tree()[:3] == ["all", " f000", " f001"]


@pytest.mark.firefox_too
def test_tooltip_follows_the_wheel(page, save):
    spot = page.open(save(ladder())).spot(3, 10)
    page.mouse(*spot)
    assert page.tooltip()[0] == "left2"
    page.wheel(*spot, 5 * ROW_HEIGHT)
    assert page.tooltip()[0] == "left7"
    page.mouse(*spot, clicks=1)
    assert page.text("#details-name") == "left7"


@pytest.mark.firefox_too
def test_double_click_zooms_once(page, save):
    page.open(save(ladder())).click(9, 75, times=2)
    assert page.text("#details-name") == page.point(9, 5)[0] == "right8"
    page.driver.back()
    assert page.point(9, 5)[0] == "left8"


@pytest.mark.firefox_too
@pytest.mark.parametrize("keys", [("/", "zer"), ("f", DOWN + DOWN), ("g", DOWN + DOWN)])
def test_back_returns_to_each_zoom(page, shop_profile, keys):
    page.open(shop_profile).search("r")
    page.click(3, 60)
    zoomed = page.run("return location.hash")
    for key in keys:
        page.press(key)
    assert page.run("return location.hash") != zoomed
    page.driver.back()
    assert page.run("return location.hash") == zoomed and page.point(3, 10)[0] == "render"
    page.driver.back()
    assert page.point(3, 10)[0] == "parse"


@pytest.mark.firefox_too
def test_back_and_forward_keep_the_scroll_positions(page, save):
    def places():
        return [page.scroll_top(panel) for panel in ("#flame", "#functions")]

    page.open(save(ladder())).scroll("#flame", 600)
    page.scroll("#functions", 480)
    page.click(45, 75)
    page.scroll("#flame", 100)
    later = places()
    assert later[1] != 480
    page.driver.back()
    assert places() == [600, 480] and page.point(35, 10)[0] == "left34"
    page.driver.forward()
    assert places() == later


def test_a_held_key_does_not_flood_the_history(page, save):
    page.open(save(counted(**{f"f{index:03}": 1 for index in range(400)}))).press("f")
    page.run(
        """for (let count = 0; count < 300; count++) {
        const options = { key: "ArrowDown", repeat: count > 0, bubbles: true };
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", options));
    }
    dispatchEvent(new KeyboardEvent("keyup"))"""
    )
    page.reload()
    assert page.text("#details-name") == "f300"


@pytest.mark.firefox_too
def test_keys_act_on_the_function_under_the_cursor(page, shop_profile):
    assert not page.open(shop_profile).has_cursor(0, 50)
    page.press("g")
    assert page.has_cursor(0, 50) and page.tooltip()[0] == "all"
    page.press("d")
    assert not page.find("#unfocus").is_displayed()
    page.press(DOWN, DOWN, DOWN, RIGHT)
    assert page.has_cursor(3, 65) and not page.has_cursor(0, 50)
    page.press("d")
    assert page.text("#unfocus") == "✕ Callees of render" and page.has_cursor(1, 50)


def test_cursor_shows_when_tab_reaches_the_graph(page, save):
    page.open(save(counted(work=5))).find("#search").send_keys(TAB)
    assert page.has_cursor(0, 50)


@pytest.mark.firefox_too
@pytest.mark.parametrize("size", [(800, 720), (1280, 720), (1920, 1080)])
def test_first_view_begins_below_the_trunk(page, save, size):
    trunk = [f"caller{depth}" for depth in range(11)]
    profile = pprof.Profile(period=PERIOD).add(["sort", *trunk], 40)
    page.open(save(profile.add([*["seek"] * 30, *trunk], 60)), size=size)
    assert page.scroll_top("#flame") == 9 * ROW_HEIGHT
    assert page.point(12, 80)[0] == "sort"
    assert page.text("#rows-above") == "↑ 9 rows above"
    page.find("#rows-above").click()
    assert page.point(0, 50)[0] == "all"
