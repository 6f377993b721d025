"""The page's call tree table."""

import pytest

from harness import pprof, public_profiles
from harness.picture_profiles import before_and_after, crowded
from harness.report_page import DOWN, END, ENTER, LEFT, RIGHT, figures_in_text, number


def expand(page, name):
    place = [row.strip() for row in page.tree()].index(name)
    page.find(f"#tree-rows tr:nth-child({place + 1}) .expander").click()


@pytest.mark.firefox_too
def test_opens_row_by_row(page, shop_profile):
    page.open(shop_profile).find("#show-tree").click()
    assert page.tree() == ["all", " main", "  serve", "  walk"]
    expand(page, "serve")
    expand(page, "render")
    assert page.tree()[2:] == [
        "  serve",
        "   parse",
        "   render",
        "    escape",
        "    write",
        "  walk",
    ]
    assert page.rows("#tree-rows")[3] == ["500 ms", "50.0%", "300 ms", "30.0%", "parse", "shop"]
    assert page.rows("#tree-rows")[6][:4] == ["120 ms", "12.0%", "120 ms", "12.0%"]
    assert page.text("#details-name") == "render"
    expand(page, "serve")
    assert page.tree() == ["all", " main", "  serve", "  walk"]


@pytest.mark.firefox_too
def test_inverted_by_keyboard(page, shop_profile):
    page.open(shop_profile).press("v", "i", "g")
    page.press(DOWN, DOWN, RIGHT)
    assert page.find("#tree thead").text.split() == ["Self", "Function", "Module"]
    assert [row[:3] for row in page.rows("#tree-rows")[2:5]] == [
        ["280 ms", "28.0%", "strlen"],
        ["200 ms", "20.0%", "parse"],
        ["80 ms", "8.0%", "escape"],
    ]
    page.press("*")
    assert page.text("#tree [aria-selected=true] .name") == page.text("#details-name") == "main"
    page.press(LEFT, LEFT, LEFT, LEFT, ENTER)
    assert page.tree()[2:5] == [" strlen", "  parse", "   serve"]
    page.press("d")
    assert page.tree() == ["all", " parse", "  strlen"]


def test_follows_filters_and_splits(page, shop_profile):
    page.open(shop_profile).press("v")
    page.choose("#group", "Split by thread")
    assert page.tree() == ["all", " front", " back"]
    page.choose("[name=mode]", "kernel")
    assert [
        row.strip() for row in page.tree()
    ] == "all back main serve render write [kernel]".split()


def test_opens_where_the_flame_graph_is_zoomed(page, shop_profile):
    page.open(shop_profile).click(3, 60)
    page.press("v")
    assert page.texts_in_view("#tree [aria-selected=true] .name") == ["render"]
    assert "    escape" in page.tree()


def test_back_returns_to_the_open_rows(page, shop_profile):
    page.open(shop_profile).press("v")
    expand(page, "serve")
    opened = page.tree()
    page.press("i")
    page.driver.back()
    assert page.tree() == opened


def test_every_narrow_frame_has_a_row(page, save):
    page.open(save(crowded())).press("v", "g")
    page.press(END)
    assert page.texts_in_view("#tree [aria-selected=true] .name") == ["narrow9999"]


def test_deep_rows_keep_their_names_and_nesting(page, save):
    names = [f"level{depth:04}" for depth in range(3000)]
    page.open(save(pprof.Profile().add(names[::-1], 1)), size=(800, 720)).press("v")
    assert page.texts_in_view("#tree .own")[-2:] == names[-2:]
    last, before = (page.bounds(f"#tree tr:nth-last-child({n}) .own")["x"] for n in (1, 2))
    assert last - before > 5


def test_inverted_large_profile_agrees_with_text(page):
    profile = public_profiles() / "internal/proftest/testdata/large.cpu"
    page.open(profile).press("v", "i")
    rows = page.rows("#tree-rows")[1:]
    assert len(rows) > 10
    for (*figures, name, _), expected in zip(rows, figures_in_text(profile).items()):
        assert name == expected[0]
        assert [number(f) for f in figures] == pytest.approx(expected[1][:2], abs=0.06)


def test_comparison_is_sorted_as_the_table(page, tmp_path):
    page.open(*before_and_after(tmp_path)).press("v")
    assert page.tree()[2:] == ["  grew", "  shrank", "  gone", "  steady"]
    page.choose("#order", "Shrank")
    assert page.tree()[2:] == ["  shrank", "  gone", "  steady", "  grew"]
