"""The page takes its units and colours from the same tables as the other views."""

import re

import pytest

from harness import pprof, symprof
from harness.picture_profiles import before_and_after
from harness.report_reading import table_rows


@pytest.mark.parametrize(
    "unit, value, expected",
    [
        ("nanoseconds", 7, "7 ns"),
        ("nanoseconds", 1500, "1.5 us"),
        ("microsecond", 2500, "2.5 ms"),
        ("ms", 1250, "1.25 s"),
        ("bytes", 1536, "1.5 kB"),
        ("kilobytes", 2048, "2 MB"),
        ("MB", 3 * 2**20, "3 TB"),
        ("count", 1500, "1500"),
    ],
)
def test_page_and_text_show_the_same_unit(page, save, unit, value, expected):
    path = save(pprof.Profile(sample_types=[("cost", unit)]).add(["work"], value))
    assert page.open(path).rows()[0][0] == expected
    [(number, symbol)] = re.findall(r"Total samples = ([\d.]+)(.*)", symprof(path).stdout)
    assert f"{float(number):g} {symbol}".strip() == expected


def test_unit_flag_takes_what_the_page_shows(page, save):
    path = save(pprof.Profile(period=2000).add(["work"], 1))
    _, symbol = page.open(path).rows()[0][0].split()
    assert table_rows(symprof(f"--unit={symbol}", path).stdout)[0][0] == "2us"


def assert_same_colours(page, arguments, spots):
    """`spots` gives the row and the position in percent of some boxes in the page."""
    page.open(*arguments)
    painted = {name: page.colour(*spot)[:3] for name, spot in spots.items()}
    svg = symprof("--flame", *arguments).stdout
    for name, colour in painted.items():
        fill = re.search(rf'<title>{re.escape(name)} \(.*?fill="#(\w+)"', svg, re.S)[1]
        assert colour == pytest.approx(list(bytes.fromhex(fill)), abs=1), name


def test_page_and_flame_graph_colour_frames_alike(page, shop_profile):
    spots = {"render": (3, 65), "escape": (4, 60), "write": (4, 75), "[kernel]": (5, 75)}
    assert_same_colours(page, [shop_profile], {"all": (0, 50), **spots})


def test_page_and_flame_graph_colour_changes_alike(page, tmp_path):
    spots = {"grew": (2, 15), "steady": (2, 50), "shrank": (2, 80)}
    assert_same_colours(page, before_and_after(tmp_path), spots)


@pytest.mark.parametrize("view", ["--html", "--flame"])
def test_style_sheets_get_the_palette_s_colours(sample, view):
    text = symprof(view, sample).stdout
    assert ": #1b1f27;" in text and "--palette-" not in text
