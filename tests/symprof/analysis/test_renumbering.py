"""Closures whose numbers differ between the two sides of a comparison."""

import pytest

from harness import pprof
from harness.report_reading import report


@pytest.fixture
def compare(save):
    """Each side maps a function's name to its line and count. Gives each row's two counts."""

    def write(functions, build_id):
        mapping = pprof.Mapping(0x1000, 0x9000, 0, "/gone/app", build_id, True)
        profile = pprof.Profile(mappings=[mapping])
        for name, (line, count) in functions.items():
            frame = pprof.Line(name, "/src/a.cc", line, start_line=line)
            profile.add([pprof.Location(mapping.start + line, mapping, (frame,))], count)
        return save(profile)

    def changes(before, after):
        paths = f"--diff_base={write(before, 'aa')}", write(after, "bb")
        nodes = report("--sample_index=samples", *paths)["nodes"]
        return {n["name"]: (n["flat_base"], n["flat_base"] + n["flat"]) for n in nodes}

    return changes


def body(*numbers):
    return "f" + "".join(f"::{{lambda#{number}}}::operator()" for number in numbers)


def test_a_new_closure_before_the_others(compare):
    before = {body(1): (5, 300), body(2): (9, 900), "sort<f::{lambda#2}>": (70, 40)}
    after = {
        body(1): (5, 20),
        body(2): (7, 310),
        body(3): (11, 880),
        "sort<f::{lambda#3}>": (70, 41),
    }
    assert compare(before, after) == {
        body(1): (0, 20),
        body(2): (300, 310),
        body(3): (900, 880),
        "sort<f::{lambda#3}>": (40, 41),
    }


def test_a_removed_closure_keeps_a_row_of_its_own(compare):
    before = {body(1): (5, 50), body(2): (7, 300), body(3): (12, 900)}
    assert compare(before, {body(1): (5, 300), body(2): (10, 900)}) == {
        body("1 in the base"): (50, 0),
        body(1): (300, 300),
        body(2): (900, 900),
    }


def test_nested_closures_and_rusts(compare):
    before = {body(1): (5, 100), body(1, 1): (6, 700), "app::main::{closure#0}": (30, 200)}
    after = {body(2): (6, 100), body(2, 2): (8, 700), "app::main::{closure#1}": (34, 200)}
    assert compare(before, after) == {name: (count, count) for name, (_, count) in after.items()}


@pytest.mark.parametrize("shift", [0, 10])
def test_time_that_moves_between_closures_is_not_taken_for_an_edit(compare, shift):
    before = {body(1): (5, 100), body(2): (6, 900)}
    after = {body(1): (5 + shift, 900), body(2): (6 + shift, 100)}
    assert compare(before, after) == {body(1): (100, 900), body(2): (900, 100)}


def test_a_closure_of_another_cost_is_another_closure(compare):
    assert compare({body(1): (5, 900)}, {body(2): (6, 100)}) == {
        body(1): (900, 0),
        body(2): (0, 100),
    }


def test_a_closure_without_samples_moves_with_its_neighbours(compare):
    before = {body(1): (5, 300), body(3): (12, 900), "sort<f::{lambda#2}>": (70, 40)}
    after = {body(2): (6, 300), body(4): (13, 900), "sort<f::{lambda#3}>": (70, 40)}
    before["sort<f::{lambda#4}>"] = after["sort<f::{lambda#5}>"] = (70, 7)
    assert compare(before, after) == {name: (count, count) for name, (_, count) in after.items()}
