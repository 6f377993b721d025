"""The views that are meant for reading."""

import re

import pytest

from harness import SYMPROF, pprof, symprof
from harness.made_up_files import at, process
from harness.pseudo_terminal import COLUMNS, in_terminal
from harness.report_reading import refusal, table_rows


def test_text_has_pprofs_layout(sample):
    assert symprof(sample).stdout == (
        "Type: cpu\n"
        "Total samples = 4s\n"
        "Showing nodes accounting for 4s, 99.90% of 4s total\n"
        "Dropped 1 node (cum <= 0.02s)\n"
        "      flat  flat%   sum%        cum   cum%\n"
        "     2.40s 59.90% 59.90%      2.40s 59.90%  lex\n"
        "     1.20s 30.00% 89.90%      1.20s 30.00%  malloc\n"
        "     0.40s 10.00% 99.90%         2s 50.00%  parse\n"
        "         0     0% 99.90%      1.20s 30.00%  apply\n"
        "         0     0% 99.90%         2s 49.90%  eval\n"
        "         0     0% 99.90%         4s   100%  main\n"
    )


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--cum --nodecount=3", "main lex parse"),
        ("--nodefraction=0.5", "lex parse main"),
        ("--trim=false --nodecount=1", "lex malloc parse tiny apply eval main"),
    ],
)
def test_text_order_and_trimming(sample, options, expected):
    rows = table_rows(symprof(*options.split(), sample).stdout)
    assert [row[-1] for row in rows] == expected.split()


def test_unit(sample):
    assert table_rows(symprof("--unit=ms", sample).stdout)[0][0] == "2396ms"


def test_peek_and_tree(sample):
    def block(*arguments):
        blocks = re.split(r"-+\+-+\n", symprof(*arguments, sample).stdout)[2:]
        return [line.split() for line in next(b for b in blocks if "| lex" in b).splitlines()]

    expected = [
        ["1.60s", "66.78%", "|", "parse"],
        ["0.80s", "33.22%", "|", "eval"],
        ["2.40s", "59.90%", "59.90%", "2.40s", "59.90%", "|", "lex"],
    ]
    assert block("--peek=^lex") == block("--tree") == expected
    assert "|   tiny" in symprof("--peek=main", sample).stdout
    assert "tiny" not in symprof("--tree", sample).stdout


def test_traces(save):
    path = save(pprof.Profile().add(["b"], 1).add(["leaf", "main"], 2, thread="io", tid=7))
    assert re.split(r"-+\+-+\n", symprof("--traces", path).stdout)[1:3] == [
        "    thread:  io\n       tid:  7\n       8ms   leaf\n             main\n",
        "       4ms   b\n",
    ]


def test_tags(save):
    profile = process(41, "work", 100).add(["read"], 300, pid=41, mode="kernel", phase="load")
    text = re.sub(" +", " ", symprof("--tags", save(profile)).stdout)
    assert (
        "mode: Total 1.60s of 1.60s (100%)\n 1.20s (75.00%): kernel\n 0.40s (25.00%): user" in text
    )
    assert "phase: Total 1.20s of 1.60s (75.00%)\n 1.20s (75.00%): load\n" in text
    assert "1.60s ( 100%): 41 (app)\n" in text


def test_callers_lead_through_libraries_to_own_lines(save):
    app = pprof.Mapping(0x1000, 0x2000, 0, "/gone/app", "", True)
    libc = pprof.Mapping(0x3000, 0x4000, 0, "/usr/lib/gone/libc.so.6", "", True)
    inner, malloc, strdup = (
        at(f, "malloc.c", 5, libc) for f in ("_int_malloc", "malloc", "strdup")
    )
    header = "/usr/include/c++/12/vector"
    push = at("grow", header, 9, app, 0x1010, [("push_back", header, 2), ("fill", "app.cc", 30)])
    main = at("main", "app.cc", 50, app)
    profile = pprof.Profile(mappings=[app, libc]).add([main], 400)
    profile.add([inner, malloc, strdup, at("copy", "app.cc", 12, app), main], 300)
    profile.add([malloc, at("copy", "app.cc", 12, app), main], 100)
    profile.add([inner, malloc, push, main], 200)
    text = symprof("--callers=malloc", "--sample_index=samples", save(profile)).stdout
    assert text[text.index("Paths") :].splitlines()[2:] == [
        "       600   100% 60.00%  malloc (libc.so.6)",
        "       300 50.00% 30.00%  <- strdup (libc.so.6)",
        "       300 50.00% 30.00%    <- copy app.cc:12",
        "       200 33.33% 20.00%  <- push_back (app)",
        "       200 33.33% 20.00%    <- fill app.cc:30",
        "       100 16.67% 10.00%  <- copy app.cc:12",
        "",
        "Calling lines in your own code:",
        "       cum match% total%",
        "       400 66.67% 40.00%  copy app.cc:12",
        "       200 33.33% 20.00%  fill app.cc:30",
    ]


@pytest.mark.parametrize("view", ["--peek", "--callers"])
def test_no_match_is_an_error(sample, view):
    assert "matches no function" in refusal(f"{view}=absent", sample, status=2)


def test_a_small_value_is_never_shown_as_0(save):
    path = save(process(1, "busy", 25000).add(["brief"], 1, thread="brief"))
    assert re.search(r"\n +4ms \(.*\): brief\n", symprof("--tags", path).stdout)
    assert re.search(r"\n +0.004s \(.*\): brief\n", symprof("--tags", "--unit=s", path).stdout)


def on_screen(*arguments):
    with in_terminal("sh", "-c", '"$@"; echo END', "sh", SYMPROF, *arguments, rows=24) as terminal:
        return terminal.read_until(b"END").decode().replace("\r", "")


@pytest.mark.parametrize("padding", [0, 60, 5000])
def test_the_table_fits_a_terminal(save, padding):
    path = save({f"f{number}{'_' * padding}": 200 - number for number in range(100)})
    screen, piped = on_screen(path), table_rows(symprof(path).stdout)
    assert 20 <= sum(max(1, -(-len(line) // COLUMNS)) for line in screen.splitlines()) < 24
    shown = [row[:5] for row in table_rows(screen)]
    assert len(piped) == 100 and shown == [row[:5] for row in piped[: len(shown)]]
    assert f"Showing top {len(shown)} nodes out of 100" in screen
    assert screen.endswith("To see the rest, add --nodecount=0 or pipe it to less.\n")
    assert table_rows(on_screen("--nodecount=0", path)) == piped


def test_a_table_that_fits_is_the_same_on_a_terminal(sample):
    assert on_screen(sample) == symprof(sample).stdout
