"""Searching in the page."""

import pytest

from harness.picture_profiles import counted, crowded, faulting, ladder
from harness.report_page import ENTER, SHIFT

NAMES = [
    "Less::operator()",
    "Less::operator[]",
    "Less::operator|",
    "operator new",
    "app+0x1f0",
    "appp0x1f0",
    "main.(*Server).Serve",
    "[truncated: no unwind data]",
    "Box<int*>::get",
]


@pytest.mark.parametrize(
    "query, matched, names",
    [
        ("strlen", "Matched 280 ms (28.0%)", ["strlen"]),
        ("walk", "Matched 200 ms (20.0%)", ["walk"]),
        ("^(parse|strlen)$", "Matched 580 ms (58.0%)", ["parse", "strlen"]),
        ("module:libc.so.6", "Matched 400 ms (40.0%)", ["strlen", "write"]),
        ("module:libc", "Matched 400 ms (40.0%)", ["strlen", "write"]),
        (" walk ", "Matched 200 ms (20.0%)", ["walk"]),
        ("[kernel]", "Matched 120 ms (12.0%)", []),
        ("kernel", "Matched 120 ms (12.0%)", []),
        ("[blocked]", "No match", []),
        ("Walk", "No match", []),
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


def test_narrow_boxes_are_counted_and_found(page, tmp_path):
    page.open(crowded().write(tmp_path / "crowded.prof"))
    assert page.point(2, 75)[0].endswith(" narrow frames")
    page.find("#search").send_keys("^wide|[0-4]$")
    assert page.colour(2, 25) == page.colour(2, 54) != page.colour(2, 56)
    assert page.text("#matched") == "Matched 150.00 s (75.0%)"


@pytest.mark.firefox_too
def test_each_name_finds_itself_alone(page, save):
    page.open(save(counted(**dict.fromkeys(NAMES, 1))))
    shortened = {"operator()": NAMES[0], "Box<…>::get": NAMES[-1], "operator new ": NAMES[3]}
    for query, name in {**dict(zip(NAMES, NAMES)), **shortened}.items():
        page.find("#reset").click()
        page.search(query)
        assert page.names() == [name]


@pytest.mark.parametrize("query", ["operator()", "operator|", "operator[]", "[unknown]"])
def test_an_absent_name_is_no_pattern(page, save, query):
    page.open(save(counted(**{"operator new": 1}))).search(query)
    assert page.text("#matched") == "No match"


@pytest.mark.parametrize("query", ["Walk[", "(parse|walk", "(", "[a"])
def test_a_broken_pattern_says_so(page, shop_profile, query):
    page.open(shop_profile).search(query)
    assert page.text("#matched").startswith("Broken pattern: unterminated")


def test_a_label_is_found_where_it_has_a_box(page, shop_profile):
    page.open(shop_profile).choose("#group", "Split by thread")
    page.search("front")
    assert page.text("#matched") == "Matched 700 ms (70.0%)"


@pytest.mark.firefox_too
def test_ancestors_of_a_match_are_marked(page, save):
    page.open(save(ladder().add(["needle", *(f"right{n}" for n in range(59, 0, -1)), "main"], 1)))
    page.search("needle")
    assert page.is_underlined(3, 50.2) and not page.is_underlined(3, 0.2)
    page.find("#show-tree").click()
    assert page.texts("#tree .above-found") == ["all", "main", "right1"]


def test_a_match_below_narrow_frames_is_marked(page, save):
    page.open(save(crowded().add(["needle", "zz", "main"], 1))).search("needle")
    assert any(page.is_underlined(2, 99.9 - n / 4) for n in range(40))
    assert not any(page.is_underlined(2, 50 + n / 4) for n in range(40))


@pytest.mark.firefox_too
def test_stepping_reaches_deep_and_narrow_matches(page, save):
    profile = ladder().add(["needle", *(f"right{n}" for n in range(59, 0, -1)), "main"], 3)
    profile.add(["needle", "needle", "left1", "main"], 2).add(["needle2", "main"], 1)
    page.open(save(profile)).search("needle")
    seen = []
    for keys in ENTER, ENTER, ENTER, ENTER, SHIFT + ENTER:
        page.press(keys)
        seen.append((page.text("#match-place"), page.tooltip()[0], page.tooltip()[1][:5]))
    first, second, third = (
        ("1 of 3", "needle", "30 ms"),
        ("2 of 3", "needle", "20 ms"),
        ("3 of 3", "needle2", "10 ms"),
    )
    assert seen == [first, second, third, first, third]
    assert page.point(2, 5)[0] == page.text("#details-name") == "needle2"
    page.driver.back()
    assert page.point(2, 5)[0] == "left1"

    page.find("#show-tree").click()
    page.press("n")
    assert page.texts_in_view("#tree [aria-selected=true] .found") == ["needle"]
    assert page.tree()[page.tree().index(" " * 61 + "needle") - 1].strip() == "right59"


def test_kernel_time_is_found_in_the_inverted_graph(page, save):
    page.open(save(faulting())).press("i")
    page.search("[kernel]" + ENTER)
    assert page.text("#matched") == "Matched 450 ms (45.0%)"
    assert (page.text("#match-place"), page.tooltip()[0]) == ("1 of 2", "memset")
