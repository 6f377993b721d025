"""The page's table, filters and details. picture_profiles.shop draws the tree that most use."""

from xml.sax.saxutils import escape

import pytest

from harness import pprof, public_profiles, symprof
from harness.made_up_files import process
from harness.picture_profiles import (
    HOSTILE_NAMES,
    PERIOD,
    as_shown,
    counted,
    hostile,
    ladder,
)
from harness.report_page import END, figures_in_text


@pytest.mark.firefox_too
def test_table_agrees_with_text(page, shop_profile):
    page.open(shop_profile)
    assert page.rows()[0] == ["300 ms", "30.0%", "500 ms", "50.0%", "parse", "shop"]
    assert list(page.figures().items()) == list(figures_in_text(shop_profile).items())
    assert page.figures()["walk"] == [200, 20, 200, 20]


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
        shown = page.figures()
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
    assert page.figures() == expected
    assert page.point(1, 50) == ("main", "{:.0f} ms ({:.1f}%)".format(*expected["main"][2:]))


def test_filters_combine_and_may_leave_nothing(page, shop_profile):
    page.open(shop_profile).choose("[name=thread]", "front")
    page.choose("[name=pid]", "100")
    assert page.point(0, 50) == ("all", "500 ms (50.0%)")
    page.choose("[name=mode]", "kernel")
    assert page.names() == [] and page.text("#kept") == "Kept nothing"
    assert page.find("#details").text == "No sample passes all the filters."
    page.find("#reset").click()
    assert page.point(0, 50) == ("all", "1.00 s (100.0%)")


@pytest.mark.firefox_too
def test_menus_allow_for_the_other_filters(page, shop_profile):
    assert page.open(shop_profile).menus()["pid"] == ["100 shop (80.0%)", "101 shop (20.0%)"]
    page.choose("[name=thread]", "back")
    assert page.menus()["pid"] == ["100 shop (30.0%)", "101 shop (none)"]
    assert page.menus()["thread"] == ["front (70.0%)", "back (30.0%)"]
    assert page.text("#kept") == "Kept 300 ms (30.0%) of 1.00 s"


@pytest.mark.firefox_too
def test_keys_work_while_a_menu_has_focus(page, shop_profile):
    page.open(shop_profile).choose("[name=thread]", "back")
    page.find("[name=thread]").send_keys("f")
    assert page.driver.switch_to.active_element == page.find("#functions")
    assert page.text("#kept").startswith("Kept 300 ms")
    page.find("[name=thread]").send_keys("r")
    assert page.text("#kept") == ""


@pytest.mark.firefox_too
def test_details_say_why_they_are_empty(page, shop_profile):
    page.open(shop_profile).select_function("parse")
    page.choose("[name=thread]", "back")
    assert (
        page.find("#details").text == "parse\nNone of this function's samples passes the filters."
    )
    page.search("absent")
    assert page.find("#details").text == "No function matches the search."
    page.find("#functions").send_keys("d")
    assert not page.find("#unfocus").is_displayed()


def test_only_native_code_is_told_to_build_with_g(page, save):
    page.open(save(counted(**{"[truncated: no unwind data]": 5})))
    assert page.text("#source") == "No line numbers: this is no function of the program."
    page.select_function("main")
    assert "build with -g" in page.text("#source")


@pytest.mark.firefox_too
def test_table_scrolls_to_the_selected_row(page, save):
    page.open(save(ladder())).click(9, 75)
    assert page.texts_in_view("#functions [aria-selected=true] .name") == ["right8"]
    page.reload()
    assert page.texts_in_view("#functions [aria-selected=true] .name") == ["right8"]


@pytest.mark.firefox_too
@pytest.mark.parametrize("size", [(800, 720), (1280, 720), (1920, 1080)])
def test_source_scrolls_to_its_hottest_line(page, save, tmp_path, size):
    source = tmp_path / "long.c"
    source.write_text("".join(f"step({line});\n" for line in range(1, 301)))
    profile = pprof.Profile(period=PERIOD)
    for line in range(10, 300, 10):
        leaf = pprof.Location(line, lines=(pprof.Line("work", str(source), line),))
        profile.add([leaf, f"caller{line}"], 50 if line == 200 else 1)
    page.open(save(profile), size=size)
    assert "step(200);" in page.texts_in_view("#source .code")
    assert page.texts_in_view("#callers .name")[0] == "caller200"


def test_an_address_from_another_profile_is_harmless(page, shop_profile):
    page.open(shop_profile)
    page.driver.get(
        page.path.as_uri() + "#zoom=999.x&selected=999&filters=999&group=x&sort=x&crowd=5.2&order=x"
    )
    assert page.point(1, 50) == ("main", "1.00 s (100.0%)")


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
    assert ["", "", "", "13", "    step(13);"] in source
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
def test_deep_stacks_and_long_tables_scroll(page, tmp_path):
    names = [f"level{depth:04}" for depth in range(5000)]
    page.open(pprof.Profile().add(names[::-1], 1).write(tmp_path / "deep.prof"))
    assert page.point(5000, 50)[0] == "level4999"
    page.press("f")
    page.press(END)
    page.settle()
    assert page.names()[-1] == page.text("#details-name") == "level4998"
    assert page.bounds("[aria-selected=true]")["bottom"] <= page.bounds("#functions")["bottom"]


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


def test_works_in_a_frame_that_denies_storage(page, shop_profile, tmp_path):
    report = escape(symprof("--html", shop_profile).stdout, {'"': "&quot;", "'": "&#39;"})
    outer = tmp_path / "notebook.html"
    outer.write_text(
        f'<iframe sandbox="allow-scripts" width=900 height=700 srcdoc="{report}"></iframe>'
    )
    page.open(shop_profile).driver.get(outer.as_uri())
    page.driver.switch_to.frame(0)
    page.find("#theme").click()
    page.select_function("strlen")
    assert page.text("#details-name") == "strlen" and page.texts("[data-theme=dark]")
    page.driver.switch_to.default_content()
