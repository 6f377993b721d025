"""The page of a profile with several sample types."""

import re

import pytest

from harness import pprof
from harness.made_up_files import HOSTILE, heap_process
from harness.made_up_heaps import KB, MB, add_blocks, service, with_cpu
from harness.report_reading import report

TYPES = {
    "Bytes in use": "--inuse_space",
    "Blocks in use": "--inuse_objects",
    "Bytes at the peak": "--peak",
    "Bytes allocated": "--alloc_space",
    "Blocks allocated": "--alloc_objects",
    "CPU time": "--cpu",
}
SCALES = {"": 1, "B": 1, "kB": KB, "MB": MB, "ms": 10**6, "s": 10**9}


def amount(text):
    sign, digits, unit = re.fullmatch(r"[±+]?(−?)([\d.]+) ?(\w*)", text).groups()
    return float(digits) * SCALES[unit] * (-1 if sign else 1)


def check_against_json(page, *arguments):
    expected = report(*arguments)
    fields = ["flat", "cum"]
    if expected.get("noise") == "sampling":
        fields = ["flat", "flat_error", "cum", "cum_error"]
    shown = {
        row[-2]: [amount(cell) for cell in row[:-2] if "%" not in cell]
        for row in page.rows()
        if len(row) > 1
    }
    assert shown == {
        node["name"]: pytest.approx([node[field] for field in fields], rel=0.005, abs=1)
        for node in expected["nodes"]
    }
    assert len(page.texts("#functions th")) == len(page.rows()[-1])
    assert page.texts("#facts li:not(.more)") == expected["header"]
    assert page.texts("#notes li:not(.more)") == expected["notes"]
    assert page.text("#headline") == expected.get("headline", "")


@pytest.mark.parametrize("interval, compared", [(1, False), (8 * KB, False), (8 * KB, True)])
def test_each_type_has_the_figures_of_the_command_line(page, save, interval, compared):
    arguments = [save(with_cpu(service(interval)))]
    if compared:
        arguments.append(f"--diff_base={save(with_cpu(service(interval, 100, run='ef56')))}")
    page.open(*arguments)
    assert page.texts("#type option") == list(TYPES)
    for title, flag in TYPES.items():
        page.choose("#type", title)
        check_against_json(page, flag, *arguments)


@pytest.mark.firefox_too
def test_the_view_outlasts_a_change_of_type(page, save):
    page.open("--alloc_space", save(with_cpu(service())))
    page.choose("#filters [name=bytes]", "2kB")
    page.select_function("handle")
    page.press("i", "v", "m")
    assert page.find("#type").get_property("value") == "alloc_objects"
    for _ in range(2):
        assert (page.text("#details-name"), page.tree()[1].strip()) == ("handle", "keep")
        assert page.text("#kept") == "Kept 300 (3.2%) of 9305"
        page.reload()

    page.press("m")
    assert (page.names(), page.menus(), page.text("#kept")) == (["spin"], {}, "")
    page.driver.back()
    page.wait_for(lambda: page.text("#kept") == "Kept 300 (3.2%) of 9305")


def test_the_zoom_outlasts_it_too(page, save):
    page.open(save(service()))
    page.click(2, 50)
    page.choose("#type", "Blocks allocated")
    assert page.point(2, 99)[0] == "handle"
    assert page.point(3, 50) == ("churn", "9000 (96.7%)")


def test_a_page_may_open_on_an_empty_type(page, save):
    profile = add_blocks(heap_process(7), "main;f", KB, 10)
    page.open(save(profile))
    assert "The profile has no inuse_space." in page.text("#details")
    page.choose("#type", "Bytes allocated")
    assert page.names() == ["f", "main"]


def test_any_type_is_offered_by_its_name(page, save):
    page.open(save(pprof.Profile([(HOSTILE, "count"), ("cycles", "count")]).add(["f"], 3, 40)))
    page.choose("#type", 'a"];<b>')
    assert page.rows()[0][0] == "3" and page.find("#type").size["width"] < 400


def test_a_cpu_profile_has_nothing_to_switch(page, sample):
    assert not page.open(sample).find("#type").is_displayed()
