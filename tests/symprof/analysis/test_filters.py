import pytest

from harness import pprof, symprof
from harness.made_up_files import at
from harness.report_reading import PERIOD, costs, flat, report, stacks

LIBRARY = pprof.Mapping(0x1000, 0x2000, 0, "/gone/libz.so", "", True)


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--focus=lex", {"main;parse;lex": 400, "main;eval;lex": 199}),
        ("--focus=lex --ignore=pars", {"main;eval;lex": 199}),
        (r"--focus=(?i)^T(?:i)[\w]\d?y", {"main;tiny": 1}),
        ("--focus=parse --hide=parse", {"main;lex": 400, "main": 100}),
        ("--show=parse|tiny", {"parse": 500, "tiny": 1}),
        ("--show_from=apply", {"apply;eval;apply;malloc": 300}),
        ("--focus=malloc --prune_from=eval", {"main;eval;apply;eval": 300}),
    ],
)
def test_name_filters(sample, options, expected):
    assert stacks(*options.split(), sample) == expected


def test_recursion_counts_once(sample):
    assert costs(sample)["eval"] == (0, 499)
    edges = {(e["caller"], e["callee"]): e["value"] for e in report(sample)["edges"]}
    assert edges["eval", "apply"] == edges["apply", "eval"] == 300 * PERIOD


def test_percentages_refer_to_the_whole_unless_relative(sample):
    assert report("--focus=parse", sample)["total"] == 1000 * PERIOD
    assert report("--focus=parse", "--relative_percentages", sample)["total"] == 500 * PERIOD
    assert "Active filters:\n   focus=parse\n" in symprof("--focus=parse", sample).stdout


@pytest.mark.parametrize("option", ["--focus=absent", "--tagfocus=absent"])
def test_a_filter_that_matches_nothing_warns(sample, option):
    result = symprof(option, sample)
    assert f"{option} matches no" in result.stderr and "accounting for 0," in result.stdout


@pytest.fixture
def positions(save):
    main = at("main", "/src/app.c", 9)
    inlined = at("crc", "/src/crc.h", 3, LIBRARY, 0x1010, [("deflate", "/src/z.c", 20)])
    own = at("deflate", "/src/z.c", 25, LIBRARY, 0x1020)
    return save(pprof.Profile().add([inlined, main], 1).add([own, main], 2).add([main], 4))


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--functions", {"crc": 1, "deflate": 2, "main": 4}),
        ("--noinlines", {"deflate": 3, "main": 4}),
        ("--files", {"/src/crc.h": 1, "/src/z.c": 2, "/src/app.c": 4}),
        ("--modules", {"libz.so": 3, "<unknown>": 4}),
        ("--filefunctions --focus=libz", {"crc /src/crc.h": 1, "deflate /src/z.c": 2}),
        (r"--lines --focus=z\.c", {"crc /src/crc.h:3": 1, "deflate /src/z.c:25": 2}),
        ("--lines --noinlines --focus=crc", {"deflate /src/z.c:20": 1}),
        ("--addresses --focus=crc", {"0000000000001010 crc /src/crc.h:3": 1}),
        ("--hide=crc", {"deflate": 3, "main": 4}),
    ],
)
def test_granularities(positions, options, expected):
    assert flat(*options.split(), positions) == expected


def test_inlined_functions_are_marked(positions):
    assert "  crc (inline)\n" in symprof(positions).stdout


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--tagfocus=mode=kernel", "b"),
        ("--tagignore=mode=kernel", "acd"),
        ("--tagfocus=thread=^io$,main", "ab"),
        ("--tagfocus=thread:io,mode:user", "c"),
        ("--tagfocus=thread=io --tagfocus=mode=user", "c"),
        ("--tagfocus=tid=12", "a"),
        ("--tagfocus=tid=12,123", "ab"),
        ("--tagfocus=tid=100:", "bc"),
        ("--tagfocus=tid=:123 --tagignore=main", "b"),
        ("--tagfocus=bytes=1kb:2kb", "c"),
    ],
)
def test_label_filters(save, options, expected):
    profile = pprof.Profile().add("a", 1, thread="main", mode="user", tid=12).add("d", 1)
    profile.add("b", 1, thread="io", mode="kernel", tid=123)
    profile.add("c", 1, thread="io-2", mode="user", tid=124, bytes=2048)
    assert flat(*options.split(), save(profile)) == dict.fromkeys(expected, 1)


@pytest.mark.parametrize("view", ["--focus", "--peek", "--callers"])
@pytest.mark.parametrize(
    "name", ["libstdc++.so.6+0xa8160", "map::operator[]", "f::{lambda#1}::operator()", "g(char*)"]
)
def test_a_name_can_be_pasted_from_a_report(save, view, name):
    result = symprof(f"{view}={name}", save({f"main;{name}": 150, "main;other": 50}))
    assert result.stderr == "" and "other" not in result.stdout
    assert any("75.00%" in row and row.endswith(name) for row in result.stdout.splitlines())
