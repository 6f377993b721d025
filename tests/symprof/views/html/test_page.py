"""--html in a browser. picture_profiles.shop draws the tree that most of these walk."""

import re

import pytest

from harness import pprof, public_profiles, symprof
from harness.made_up_files import process
from harness.picture_profiles import (
    HOSTILE_NAMES,
    PERIOD,
    as_shown,
    before_and_after,
    counted,
    crowded,
    hostile,
)
from harness.report_page import BACKSPACE, DOWN, END, ENTER, ESCAPE, RIGHT, UP


def figures_in_text(*arguments):
    """Flat and cum milliseconds and percentages, by function."""
    text = symprof("--text", "--trim=false", "--unit=ms", *arguments).stdout
    row = r"^ *(\S+?)(?:ms)? +(\S+)% +\S+% +(\S+?)(?:ms)? +(\S+)%  (.*?)(?: \(\S*inline\))?$"
    found = re.findall(row, text, re.MULTILINE)
    return {name: [float(f) for f in figures] for *figures, name in found if figures[0] != "flat"}


def figures_in_page(page):
    def number(text):
        return float(re.search(r"[\d.]+", text)[0]) * (1000 if text.endswith(" s") else 1)

    return {name: [number(f) for f in figures] for *figures, name, _ in page.rows()}


@pytest.mark.firefox_too
def test_table_agrees_with_text(page, shop_profile):
    page.open(shop_profile)
    assert page.rows()[0] == ["300 ms", "30.0%", "500 ms", "50.0%", "parse", "shop"]
    assert list(figures_in_page(page).items()) == list(figures_in_text(shop_profile).items())
    assert figures_in_page(page)["walk"] == [200, 20, 200, 20]


def test_kernel_time_without_a_stack_is_one_kernel_box(page, save):
    profile = pprof.Profile().add(["[kernel: no stack]"], 6, mode="kernel")
    page.open(save(profile.add(["read"], 4, mode="kernel")))
    assert page.colour(1, 30) == page.colour(2, 80)
    assert page.point(1, 30)[0] == "[kernel: no stack]" and page.point(2, 30) is None
    assert page.point(2, 80)[0] == "[kernel]"


def test_processes_with_one_pid_stay_apart(page, save):
    first = save(process(1, "first", 300, pid_ns=500, birth=1))
    page.open(first, save(process(1, "second", 100, pid_ns=600, birth=2)))
    page.choose("#group", "Split by process")
    assert [page.point(1, x)[0] for x in (30, 90)] == [
        f"1 app in namespace {n}" for n in (500, 600)
    ]
    page.choose("select[name=pid]", "1 app in namespace 600")
    assert page.names() == ["second"]


def test_large_profile_agrees_with_text(page):
    profile = public_profiles() / "internal/proftest/testdata/large.cpu"
    expected = figures_in_text(profile)
    page.open(profile)
    assert page.text("#function-count") == str(len(expected))
    for column in "self", "total":
        if column == "total":
            page.find("button[value=total]").click()
        shown = figures_in_page(page)
        assert len(shown) > 10
        for name, figures in shown.items():
            assert figures == pytest.approx(expected[name], abs=0.06)


@pytest.mark.parametrize(
    "key, value", [("pid", "101"), ("thread", "back"), ("mode", "kernel"), ("request", "page")]
)
@pytest.mark.firefox_too
def test_filters_agree_with_tagfocus(page, shop_profile, key, value):
    page.open(shop_profile).choose(f"[name={key}]", value)
    expected = figures_in_text(f"--tagfocus={key}={value}", shop_profile)
    assert figures_in_page(page) == expected
    assert page.point(1, 50) == ("main", "{:.0f} ms ({:.1f}%)".format(*expected["main"][2:]))


def test_filters_combine_and_may_leave_nothing(page, shop_profile):
    page.open(shop_profile).choose("[name=thread]", "front")
    page.choose("[name=pid]", "100")
    assert page.point(0, 50) == ("all", "500 ms (50.0%)")
    page.choose("[name=mode]", "kernel")
    assert page.names() == []
    page.find("#reset").click()
    assert page.point(0, 50) == ("all", "1.00 s (100.0%)")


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
    page.driver.refresh()
    assert page.point(3, 10)[0] == "render"
    page.click(1, 50)
    assert page.point(3, 10)[0] == "parse"


def test_an_address_from_another_profile_is_harmless(page, shop_profile):
    page.open(shop_profile)
    page.driver.get(page.path.as_uri() + "#zoom=999.x&selected=999&filters=999&group=x&sort=x")
    assert page.point(1, 50) == ("main", "1.00 s (100.0%)")


@pytest.mark.parametrize(
    "query, matched, names",
    [
        ("strlen", "Matched 280 ms (28.0%)", ["strlen"]),
        ("walk", "Matched 200 ms (20.0%)", ["walk"]),
        ("^(parse|strlen)$", "Matched 580 ms (58.0%)", ["parse", "strlen"]),
        ("module:libc.so.6", "Matched 400 ms (40.0%)", ["strlen", "write"]),
        ("Walk[", "No match", []),
    ],
)
def test_search_counts_each_sample_once(page, shop_profile, query, matched, names):
    page.open(shop_profile).press("/")
    page.press(query)
    assert (page.text("#matched"), page.names()) == (matched, names)
    page.driver.back()
    assert page.text("#matched") == ""


def test_search_lights_up_its_boxes(page, shop_profile):
    page.open(shop_profile).find("#search").send_keys("parse|write")
    assert page.colour(3, 25) == page.colour(4, 75) != page.colour(3, 65)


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
def test_sorting(page, shop_profile):
    page.open(shop_profile).find("button[value=total]").click()
    assert page.names()[:3] == ["main", "serve", "parse"]
    page.find("button[value=name]").click()
    assert page.names() == sorted(page.names())
    page.find("button[value=name]").click()
    assert page.names()[0] == "write"


@pytest.mark.firefox_too
def test_callers_callees_and_source(page, shop_profile):
    page.open(shop_profile).select_function("strlen")
    assert page.rows("#callers") == [["200 ms", "20.0%", "parse"], ["80 ms", "8.0%", "escape"]]
    assert "No line numbers" in page.text("#source")
    page.find("#callers .name").click()
    assert page.rows("#callees") == [["200 ms", "20.0%", "strlen"]]
    source = page.rows("#source tbody")
    assert ["300 ms", "300 ms", "30.0%", "11", "    step(11);"] in source
    assert ["0", "200 ms", "20.0%", "12", "    step(12);"] in source
    assert ["", "13", "    step(13);"] in source
    assert "step(100)" not in page.path.read_text()


def test_changed_source_is_flagged(page, shop_profile):
    assert "has changed" not in page.open(shop_profile).text("#source")
    shop_profile.with_suffix(".c").write_text("shorter\n" * 20)
    assert "has changed" in page.open(shop_profile).text("#source")


def test_no_source(page, shop_profile):
    page.open("--no-source", shop_profile)
    assert "step(11)" not in page.path.read_text()
    assert "--no-source" in page.text("#source")
    assert page.rows("#source tbody")[0] == ["300 ms", "300 ms", "30.0%", "11", ""]


@pytest.mark.firefox_too
def test_keyboard_alone(page, shop_profile):
    page.open(shop_profile).press("g")
    page.press(DOWN, DOWN, DOWN, RIGHT)
    assert page.tooltip() == ("render", "300 ms (30.0%)")
    page.press(ENTER, DOWN)
    assert (page.text("#details-name"), page.tooltip()[0]) == ("render", "escape")
    page.press(BACKSPACE, UP)
    assert (page.text("#details-name"), page.tooltip()[0]) == ("serve", "main")
    page.press(ESCAPE)
    assert page.point(2, 90)[0] == "walk"
    page.press("r", "f")
    page.press(DOWN, DOWN)
    assert page.text("#details-name") == "strlen"
    page.press("i", "?")
    assert page.find("#inverted").get_attribute("aria-pressed") == "true"
    assert page.find("#help").is_displayed()


def test_themes(page, shop_profile):
    def brightness():
        paper = page.find("body").value_of_css_property("background-color")
        return int(re.search(r"\d+", paper)[0]), sum(page.colour(1, 50)[:3]) / 3

    page.open(shop_profile)
    assert min(brightness()) > 150
    page.find("#theme").click()
    assert max(brightness()) < 110


@pytest.mark.parametrize("size", [(1024, 600), (1366, 650), (2560, 1300)])
@pytest.mark.firefox_too
def test_layout_fits_the_window(page, shop_profile, size):
    page.open(shop_profile, size=size)
    for panel in "#flame", "#functions", "#details":
        bounds = page.bounds(panel)
        assert bounds["right"] <= size[0] and bounds["bottom"] <= size[1]
        assert bounds["width"] > 400 and bounds["height"] > 130
    assert page.run("return document.documentElement.scrollWidth") <= size[0]


@pytest.mark.firefox_too
def test_deep_stacks_and_long_tables_scroll(page, tmp_path):
    names = [f"level{depth:04}" for depth in range(5000)]
    page.open(pprof.Profile().add(names[::-1], 1).write(tmp_path / "deep.prof"))
    assert page.point(5000, 50)[0] == "level4999"
    page.press("f")
    page.press(END)
    page.settle()
    assert page.names()[-1] == page.text("#details-name") == "level4998"
    assert page.bounds("[aria-selected=true]")["bottom"] <= page.bounds("#functions")["bottom"]


def test_narrow_boxes_are_counted_and_found(page, tmp_path):
    page.open(crowded().write(tmp_path / "crowded.prof"))
    assert page.point(2, 75)[0] == "10000 narrow frames"
    page.find("#search").send_keys("^wide|[0-4]$")
    assert page.colour(2, 25) == page.colour(2, 74) != page.colour(2, 76)


@pytest.mark.firefox_too
def test_comparison(page, tmp_path):
    page.open(*before_and_after(tmp_path))
    rows = {row[-2]: row[:2] for row in page.rows()}
    assert rows["grew"] == ["+3.00 s", "+30.0%"]
    assert rows["gone"] == ["−1.00 s", "−10.0%"]
    assert page.point(2, 10) == ("grew", "+3.00 s (+30.0%) ± 519 ms")
    assert page.point(2, 50)[1].endswith("within sampling error")
    assert page.point(2, 98)[0] == "gone"
    grew, steady, shrank = (page.colour(2, percent) for percent in (10, 50, 80))
    assert grew[0] - grew[2] > 50 and shrank[2] - shrank[0] > 50 and abs(steady[0] - steady[2]) < 20


def test_header_and_notes_are_those_of_the_text_report(page, tmp_path):
    profile = counted(work=20).add(["lost", "[truncated: no unwind data]"], 20)
    profile.add_facts(version=1, pid=7, end="normal", cpu_ns=40 * PERIOD, wall_ns=900 * PERIOD)
    path = profile.write(tmp_path / "notes.prof")
    text = " ".join(symprof(path).stdout.split())
    facts, notes = page.open(path).texts("#facts li"), page.texts("#notes li")
    assert facts and any("CPUPROFILE_REALTIME" in line for line in facts + notes)
    assert any("unwind" in note for note in notes)
    assert all(line in text for line in facts + notes)


def test_profile_without_samples(page, tmp_path):
    page.open(pprof.Profile().write(tmp_path / "idle.prof"))
    assert page.point(0, 50) == ("all", "0 (0.0%)")


@pytest.mark.firefox_too
def test_hostile_names_stay_text(page, tmp_path):
    page.open(hostile().write(tmp_path / "hostile.prof"))
    shown = [as_shown(name) for name in HOSTILE_NAMES]
    assert page.names() == [*shown, "main"]
    assert [t.rsplit(" (", 1)[0] for t in page.texts("[name=thread] option")[1:]] == shown
    for name in shown:
        page.select_function(name)
        assert page.text("#details-name") == page.texts("#source th")[-1] == name
    assert page.point(2, 1)[0] == shown[0]
    assert len(page.texts("script")) == 2 and not page.texts("img")
    assert page.driver.title != "broken"


def test_hostile_source_stays_text(page, tmp_path):
    source = tmp_path / "hostile.c"
    lines = [name for name in HOSTILE_NAMES if "\n" not in name]
    source.write_text("\n".join(lines), errors="surrogateescape")
    leaf = pprof.Location(lines=(pprof.Line("f", str(source), 4),))
    page.open(pprof.Profile().add([leaf], 1).write(tmp_path / "source.prof"))
    assert page.texts("#source .code") == [as_shown(line) for line in lines]
