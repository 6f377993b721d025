"""Folded stacks as other tools write them."""

import pytest

from harness import symprof
from harness.report_reading import flat, notes, refusal, report, table_rows

FRACTIONS = b"main;read 1.5\nmain;solve 4.5\n"


def rows(*arguments):
    return {row[5]: row[:2] for row in table_rows(symprof(*arguments).stdout) if row[0] != "0"}


def test_fractions_are_shown_as_written(save):
    assert rows(save(FRACTIONS)) == {"solve": ["4.50", "75.00%"], "read": ["1.50", "25.00%"]}


def test_whole_numbers_with_a_point_stay_counts(save):
    path = save(b"main;read 2.\nmain;solve 6.00\n")
    assert flat(path) == {"read": 2, "solve": 6} and report(path)["unit"] == "count"


@pytest.mark.parametrize(
    "text, unit, total",
    [
        (FRACTIONS, "millicount", 6000),
        (b"a 3\nb .0005\n", "microcount", 3_000_500),
        (b"a 2.5e-7\nb 1e2\n", "nanocount", 100_000_000_250),
    ],
)
def test_json_keeps_integers_in_a_finer_unit(save, text, unit, total):
    result = report(save(text))
    assert (result["unit"], result["total"]) == (unit, total)


def test_fractions_come_out_as_they_went_in(save, tmp_path):
    text = "main;a 0.001\nmain;b 12\nmain;c 7.25\n"
    symprof("--proto", "-o", tmp_path / "saved", save(text.encode()))
    lines = symprof("--collapsed", tmp_path / "saved").stdout.splitlines()
    assert sorted(lines) == text.splitlines()


def test_fractions_add_to_and_compare_with_whole_counts(save):
    fractions, whole = save(FRACTIONS), save(b"main;solve 2\n")
    assert rows(whole, fractions)["solve"] == rows(fractions, whole)["solve"] == ["6.50", "81.25%"]
    assert rows(f"--diff_base={whole}", fractions)["solve"][0] == "+2.50"


def test_fractions_are_weights_and_so_have_no_sampling_error(save):
    assert notes(save(FRACTIONS)) == []


@pytest.mark.parametrize("text", [b" 3\nrun (a.py:1);f (a.py:3) 9\n", b"f (a.py:3) 9\n 3\n"])
def test_py_spy_s_lines_without_frames(save, text):
    assert flat(save(text)) == {"[no frames]": 3, "f (a.py:3)": 9}


def test_a_column_of_numbers_is_no_profile(save):
    assert "not a profile" in refusal(save(b"1\n2\n3\n"))


@pytest.mark.parametrize("count", ["nan", "inf", "0x10", "1.5.2", "1e30"])
def test_other_counts_are_refused(save, count):
    assert "line 2: folded stacks must end" in refusal(save(f"a;b 1\na;c {count}\n".encode()))


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_is_named(save, codec):
    name = codec[:6].upper()
    assert f"this is {name} text; convert it" in refusal(save("main;f 12\n".encode(codec)))


def test_a_utf_8_byte_order_mark_is_skipped(save):
    assert flat(save("f 12\n".encode("utf-8-sig"))) == {"f": 12}
