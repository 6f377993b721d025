"""A JIT function is one row, whatever its tier, and is found again after an edit."""

import pytest

from harness import pprof, symprof
from harness.report_reading import flat, report


@pytest.fixture
def script(save):
    """A profile with one function for each (name, line, column, count)."""

    def write(*functions, path="/app/a.js"):
        profile = pprof.Profile()
        for name, line, column, count in functions:
            label = f"JS:*{name} {path}:{line}:{column}"
            profile.add([label], count)
        return save(profile)

    return write


def changes(before, after):
    nodes = report("--sample_index=samples", f"--diff_base={before}", after)["nodes"]
    return {node["name"]: (node["flat_base"], node["flat_base"] + node["flat"]) for node in nodes}


@pytest.mark.parametrize(
    "labels, name",
    [
        (
            ["JS:~f /a.js:1:9", "JS:^f /a.js:1:9", "JS:+f /a.js:1:9", "JS:*'f /a.js:1:9"],
            "JS:f (a.js)",
        ),
        (["LazyCompile:*get x /a b/c.js:4", "Function:^get x /a b/c.js:4"], "JS:get x (c.js)"),
        (["JS:~ file:///a.mjs:7:3", "JS:* file:///a.mjs:7:3"], "JS:(anonymous) (a.mjs:7)"),
        (["JS:~read node:fs:9:1", "JS:*read node:fs:9:1"], "JS:read (node:fs)"),
        (["JS:~f vm.<anonymous>:1:1", "JS:*f vm.<anonymous>:1:1"], "JS:f (vm.<anonymous>)"),
        (["JS:~f /a.js:1:9_[j]", "JS:*f /a.js:1:9_[j]"], "JS:f (a.js)_[j]"),
        (["JS:fib-3-liftoff", "JS:fib-3-turbofan"], "JS:fib"),
        (["void [a] A::B()[QuickJitted]", "void [a] A::B()[OptimizedTier1]"], "void [a] A::B()"),
        (["TRACE_1::a.lua:5", "TRACE_27::a.lua:5"], "TRACE (a.lua:5)"),
        (["JS::Call"], "JS::Call"),
        (["Function::call a:1"], "Function::call a:1"),
    ],
)
def test_tiers_are_one_row(labels, name, save, tmp_path):
    profile = pprof.Profile().add_facts(version=1, pid=1)
    for label in labels:
        profile.add([label], 1)
    symprof("--proto", f"--output={tmp_path / 'saved'}", save(profile))
    assert flat(save(profile)) == flat(tmp_path / "saved") == {name: len(labels)}


def test_a_filter_still_finds_a_tier(save):
    path = save({"JS:~f /a.js:1:9": 1, "JS:*f /a.js:1:9": 2})
    assert flat(r"--focus=JS:\*f", path) == {"JS:f (a.js)": 2}


def test_namesakes_get_as_much_of_their_place_as_they_need(save):
    labels = ["f /x/a.js:1:1", "f /y/a.js:1:1", "f /y/a.js:5:1", " /b.js:2:3", " /b.js:2:9"]
    assert flat(save({f"JS:*{label}": n for n, label in enumerate(labels, 1)})) == {
        "JS:f (x/a.js)": 1,
        "JS:f (y/a.js:1)": 2,
        "JS:f (y/a.js:5)": 3,
        "JS:(anonymous) (b.js:2:3)": 4,
        "JS:(anonymous) (b.js:2:9)": 5,
    }


@pytest.mark.parametrize("folder", ["/app", "/elsewhere"])
def test_a_comment_is_no_regression(script, folder):
    functions = [("f", 1, 11, 900), ("", 3, 5, 500), ("run", 7, 3, 300), ("run", 12, 3, 100)]
    before = script(*functions)
    after = script(*((n, line + 3, c, t) for n, line, c, t in functions), path=f"{folder}/a.js")
    symprof(f"--diff_base={before}", "--fail-above=1", after)
    assert changes(before, after) == {
        "JS:f (a.js)": (900, 900),
        "JS:(anonymous) (a.js:6)": (500, 500),
        "JS:run (a.js:10)": (300, 300),
        "JS:run (a.js:15)": (100, 100),
    }


def test_functions_that_move_onto_each_others_lines(script):
    before = script(("", 3, 5, 100), ("", 4, 5, 200), ("", 5, 5, 400))
    after = script(("", 4, 5, 101), ("", 5, 5, 201), ("", 6, 5, 401))
    assert sorted(changes(before, after).values()) == [(100, 101), (200, 201), (400, 401)]


def test_a_regression_shows_through_an_edit(script):
    before, after = script(("", 3, 5, 100)), script(("", 9, 5, 900))
    assert changes(before, after) == {"JS:(anonymous) (a.js:9)": (100, 900)}


def test_time_that_moves_between_functions_is_not_taken_for_an_edit(script):
    before, after = script(("", 3, 5, 900), ("", 4, 5, 100)), script(
        ("", 3, 5, 100), ("", 4, 5, 900)
    )
    assert changes(before, after) == {
        "JS:(anonymous) (a.js:3)": (900, 100),
        "JS:(anonymous) (a.js:4)": (100, 900),
    }


def test_functions_that_only_one_run_sampled_do_not_displace_the_others(script):
    before = script(("", 3, 5, 1), ("", 4, 5, 900))
    after = script(("", 4, 5, 900), ("", 5, 5, 1))
    assert changes(before, after)["JS:(anonymous) (a.js:4)"] == (900, 900)


def test_a_new_function_between_old_ones(script):
    before = script(("f", 1, 11, 50), ("", 3, 5, 300), ("g", 9, 11, 50))
    after = script(("f", 1, 11, 50), ("", 2, 8, 700), ("", 7, 5, 300), ("g", 13, 11, 50))
    found = changes(before, after)
    assert found["JS:(anonymous) (a.js:2)"] == (0, 700)
    assert found["JS:(anonymous) (a.js:7)"] == (300, 300)


def test_a_bundle_with_thousands_of_functions(script):
    def bundle(shift):
        names = (f"f{n}" if n % 10 else "" for n in range(5000))
        return script(*((name, 3 * n + shift, 5, 10 + n % 7) for n, name in enumerate(names)))

    found = changes(bundle(1), bundle(31))
    assert len(found) == 5000 and all(before == after for before, after in found.values())
