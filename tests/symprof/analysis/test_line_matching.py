"""Source lines, files and modules of two builds."""

import os
import re

import pytest

from harness import pprof, run, symprof
from harness.recording import record
from harness.report_reading import flat, notes, page_data

OLD = """\
#include <stddef.h>
int work(int n)
{
    int sum = prepare(n);
    sum += step(n);
    sum += step(n);
    finish(sum);
    return sum;
}

int other(int n)
{
    tidy(n);
}
"""
COSTS = {4: 40, 5: 100, 6: 200, 7: 60}
ABOVE = OLD.replace("int work", "// one\n// two\n// three\nint work")
INSIDE = OLD.replace("n);\n    sum +=", "n); // why\n    /* one\n     * two */\n    sum +=")


@pytest.fixture
def build(tmp_path):
    """Writes the source, and then a profile of it with so many samples on each line."""

    def write(text, costs, file="app.c", program="app", saves=True, function="work"):
        number = len(list(tmp_path.glob("*.prof")))
        source, path = tmp_path / file, tmp_path / f"{number}.prof"
        source.write_text(text)
        # Each text is older than its own profile, and newer than those before.
        os.utime(source, (1000 * number + 1000,) * 2)
        module = pprof.Mapping(0x1000, 0x9000, 0, f"/gone/{program}", f"{number:04x}", True)
        start = text[: text.index(f"int {function}")].count("\n") + 1
        profile = pprof.Profile(mappings=[module], time_nanos=(1000 * number + 1500) * 10**9)
        for line, count in costs.items():
            frame = pprof.Line(function, str(source), line, start_line=start)
            profile.add([pprof.Location(0x1000 + line, module, (frame,))], count)
        profile.write(path)
        if saves:
            symprof("--proto", "-o", path, path)
        return path

    return write


def changes(old, new):
    return flat("--lines", f"--diff_base={old}", new)


def listing(old, new):
    return symprof("--list=work", "--sample_index=samples", f"--diff_base={old}", new).stdout


@pytest.mark.parametrize("saves", [True, False])
def test_comments_above_a_function(build, saves):
    old = build(OLD, COSTS, saves=saves)
    new = build(ABOVE, {7: 40, 8: 100, 9: 50, 10: 60}, saves=saves)
    assert changes(old, new) == {"work app.c:9": -150}
    assert re.search(r"-150 +-150 +200 +50 +9:    sum \+= step", listing(old, new))
    symprof("--lines", "--fail-above=1", f"--diff_base={old}", new)
    assert {tuple(site[2:5]) for site in page_data(f"--diff_base={old}", new)["sites"]} == {
        (line, 0, 0) for line in (7, 8, 9, 10)
    }


@pytest.mark.parametrize("file, saves", [("app.c", True), ("copy.c", True), ("copy.c", False)])
def test_comments_between_equal_lines(build, file, saves):
    old = build(OLD, COSTS, saves=saves)
    new = build(INSIDE, {4: 40, 7: 100, 10: 50, 11: 60}, file, saves=saves)
    assert changes(old, new) == {f"work {file}:10": -150}


def test_a_listing_begins_at_the_function_s_first_line(build):
    old = build(OLD, {7: 60})
    new = build(INSIDE, {11: 30, 12: 1})
    assert "2:int work(int n)" in listing(old, new)


def test_a_saved_comparison_matches_without_any_source(build, tmp_path):
    old, new = build(OLD, COSTS), build(INSIDE, {4: 40, 7: 100, 10: 50, 11: 60})
    for name, options in ("whole", []), ("filtered", ["--focus=work"]):
        symprof("--proto", *options, "-o", tmp_path / name, f"--diff_base={old}", new)
    (tmp_path / "app.c").unlink()
    for name in "whole", "filtered":
        assert flat("--lines", tmp_path / name) == {"work app.c:10": -150}


def test_without_the_old_text_moved_lines_are_not_shown_as_changes(build):
    old = build(OLD, COSTS, saves=False)
    new = build(INSIDE, {4: 40, 7: 100, 10: 50, 11: 60}, saves=False)
    assert changes(old, new) == {"work (unmatched lines)": -150}
    assert any("could not be matched" in n for n in notes("--lines", f"--diff_base={old}", new))
    symprof("--lines", "--fail-above=1", f"--diff_base={old}", new)

    now, before = listing(old, new).split("UNMATCHED, NEW")[1].split("UNMATCHED, BASE")
    assert re.search(r"\. +\. +\. +50 +10:    sum", now)
    assert re.search(r"\. +\. +200 +\. +6:\n", before) and "text of these lines is gone" in before
    data = page_data(f"--diff_base={old}", new)
    assert {site[4] for site in data["sites"]} == {2, 3}
    assert all(data["files"][s[1]][1:] == [{}, True] for s in data["sites"] if s[4] == 3)


@pytest.mark.parametrize(
    "old_text, new_text, costs, expected",
    [
        ("finish(sum)", "finish(sum / 2)", {**COSTS, 7: 30}, {"work app.c:7": -30}),
        ("    finish(sum);\n", "", {4: 40, 5: 100, 6: 200}, {"work app.c:7 in the base": -60}),
        (
            "    finish",
            "    check(sum);\n    finish",
            {**COSTS, 7: 25, 8: 60},
            {"work app.c:7": 25},
        ),
        (
            "    finish(sum);\n",
            "    if (sum)\n        quick_finish(sum);\n",
            {**COSTS, 7: 5, 8: 30},
            {"work (unmatched lines)": -25},
        ),
        (
            "    sum += step(n);\n    sum += step(n);\n    finish(sum);\n",
            "    finish(sum);\n\tsum += step( n );\n\tsum += step( n );\n",
            {4: 40, 5: 61, 6: 100, 7: 200},
            {"work app.c:5": 1},
        ),
    ],
    ids=["edited", "removed", "added", "rewritten", "moved"],
)
def test_edits_of_code(build, old_text, new_text, costs, expected):
    old = build(OLD, COSTS)
    assert changes(old, build(OLD.replace(old_text, new_text), costs)) == expected


def test_a_function_without_samples_now_is_found_in_the_new_text(build):
    old, new = build(OLD, {7: 60}), build(ABOVE, {16: 5}, function="other")
    assert changes(old, new) == {"work app.c:10": -60, "other app.c:16": 5}


def test_a_text_that_was_saved_too_late_is_not_believed(build, tmp_path):
    old = build(OLD, {5: 100, 6: 200}, saves=False)
    shifted = OLD.replace("int work", "int unused;\nint work")
    new = build(shifted, {6: 100, 7: 50})
    os.utime(tmp_path / "app.c", (1, 1))
    assert changes(old, new) == {"work app.c:7": -150}


def test_a_renamed_file_and_program(build):
    old = build(OLD, COSTS)
    new = build(ABOVE, {7: 40, 8: 100, 9: 50, 10: 60}, "fast.c", "fast")
    option = f"--diff_base={old}"
    assert flat("--files", option, new) == {"fast.c": -150}
    assert flat("--modules", option, new) == {"fast": -150}
    assert flat("--filefunctions", option, new) == {"work fast.c": -150}
    assert flat("--focus=/fast$", option, new) == {"work": -150}
    assert any("app as fast, app.c as fast.c" in note for note in notes(option, new))
    assert "ALSO IN" not in listing(old, new)


def test_files_with_other_functions_are_not_taken_for_renamed(build):
    old, new = build(OLD, COSTS), build(OLD, {13: 7}, "b.c", function="other")
    assert flat("--files", f"--diff_base={old}", new) == {"app.c": -400, "b.c": 7}


PROGRAM = """\
#include <time.h>
static volatile int sink;
%s__attribute__((noinline)) static void spin(long ms)
{
    for (clock_t end = clock() + ms * 1000; clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink++;
}
int main(void)
{
%s    spin(%d);
    return 0;
}
"""


def test_a_program_that_is_edited_and_rebuilt_in_place(tmp_path):
    for name, comment, ms in ("old", "", 400), ("new", "// a\n// b\n// c\n", 100):
        (tmp_path / "app.c").write_text(PROGRAM % (comment, comment, ms))
        run("cc", "-O1", "-g", "-o", "app", "app.c", cwd=tmp_path)
        record("-o", name, "./app", cwd=tmp_path)
    text = symprof("--list=^main$", "--unit=ms", "--diff_base=old", "new", cwd=tmp_path).stdout
    before, after = map(float, re.search(r"([\d.]+)ms +([\d.]+)ms +17:    spin", text).groups())
    assert (before, after) == (pytest.approx(400, abs=60), pytest.approx(100, abs=40))
    assert "BASE" not in text
