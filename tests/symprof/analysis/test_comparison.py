import math

import pytest

from harness import pprof, symprof
from harness.made_up_files import at
from harness.report_reading import PERIOD, flat, refusal, report, stacks, table_rows


@pytest.fixture
def base(save):
    return save({"main;slower": 400, "main;same": 1000, "main;faster": 600})


@pytest.fixture
def new(save):
    return save({"main;slower": 900, "main;same": 1020, "main;faster": 300})


def test_changes_and_their_errors(base, new):
    result = report(f"--diff_base={base}", new)
    nodes = {node["name"]: node for node in result["nodes"]}
    assert (result["total"], result["selected"]) == (2000 * PERIOD, 220 * PERIOD)
    assert (nodes["slower"]["flat"], nodes["slower"]["flat_base"]) == (500 * PERIOD, 400 * PERIOD)
    assert nodes["slower"]["flat_error"] == round(1.96 * math.sqrt(1300) * PERIOD)
    assert {name for name in nodes if not nodes[name]["significant"]} == {"same"}


def test_text_sets_doubtful_changes_apart(base, new):
    text = symprof("--diff_base", base, new).stdout
    sure, doubtful = text.split("Within sampling error")
    assert table_rows(sure, 7) == [
        ["+2s", "25.00%", "25.00%", "+2s", "25.00%", "±0.28s", "±0.28s", "slower"],
        ["-1.20s", "15.00%", "10.00%", "-1.20s", "15.00%", "±0.24s", "±0.24s", "faster"],
        ["0", "0%", "10.00%", "+0.88s", "11.00%", "±0", "±0.51s", "main"],
    ]
    assert "  same\n" in doubtful and "Machine noise" in doubtful
    assert "Change: +0.88s ±0.51s (+11.00%), from 8s in the base to 8.88s\n" in text


def test_base_counts_what_does_not_cancel(base, new):
    assert report(f"--base={base}", new)["total"] == 820 * PERIOD
    assert stacks(f"--base={base}", base) == {}


def test_normalize(save, base):
    double = save({"main;slower": 1000, "main;same": 2000, "main;faster": 1000})
    assert flat(f"--diff_base={base}", "--normalize", double) == {"slower": 100, "faster": -100}


def test_functions_match_across_builds_and_addresses(save):
    def build(folder, start, line, counts):
        app = pprof.Mapping(start, 2 * start, 0, f"/{folder}/app", f"{start:x}", True)
        profile = pprof.Profile()
        for file, count in counts.items():
            profile.add([at("step", f"/{folder}/{file}", line, app, start + line)], count)
        return save(profile.add([at("main", f"/{folder}/m.c", line, app, start)], 50))

    old = build("old", 0x1000, 3, {"a.c": 10})
    rebuilt = build("new", 0x9000, 8, {"a.c": 15, "b.c": 7})
    assert flat(f"--diff_base={old}", rebuilt) == {"step (a.c)": 5, "step (b.c)": 7}


@pytest.mark.parametrize(
    "options, status",
    [("24", 3), ("26%", 0), ("0 --focus=same", 0), ("0 --focus=faster", 0), ("20 --normalize", 3)],
)
def test_fail_above(base, new, options, status):
    result = symprof(f"--diff_base={base}", "--fail-above", *options.split(), new, check=False)
    assert result.returncode == status
    assert ("slower grew by" in result.stderr) == bool(status) and "flat%" in result.stdout


def test_fail_above_sees_growth_that_is_spread_thin(save):
    old, grown = (save({f"f{n}": count for n in range(100)}) for count in (50, 60))
    result = symprof(f"--diff_base={old}", "--fail-above=10", grown, check=False)
    assert result.returncode == 3 and "the total grew by 4s" in result.stderr


@pytest.mark.parametrize(
    "old, grown, options, reason",
    [
        ({"f": 9}, {}, [], "the new profile has no samples"),
        ({"f": 9}, {"[lost: not sampled]": 9}, [], "the new profile has no samples"),
        ({}, {"f": 9}, [], "the base has no samples"),
        ({}, {}, ["--focus=f"], "the new profile has no samples"),
        ({"f": 9}, {"f": 900}, ["--focus=typo"], "the filters match nothing in either profile"),
        ({"f": 9}, {"f": 900}, ["--show=typo"], "the filters match nothing in either profile"),
        ({"f": 9}, {"f": 900}, ["--tagfocus=a=b"], "the filters match nothing in either profile"),
        ({"f": 9}, {"g": 900}, ["--focus=f"], "the filters match nothing in the new profile"),
    ],
)
def test_a_gate_with_nothing_to_judge_fails(save, old, grown, options, reason):
    arguments = [f"--diff_base={save(old, 'old')}", *options, save(grown)]
    result = symprof("--fail-above=5", *arguments, check=False)
    assert result.returncode == 4 and f"has nothing to judge: {reason}." in result.stderr
    assert result.stdout.startswith(f"Cannot be compared with old: {reason}\n")
    assert report(*arguments)["verdict"] == "empty"


def test_code_that_is_new_is_growth(save):
    old, grown = save({"f": 100}), save({"f": 100, "g": 50})
    result = symprof(f"--diff_base={old}", "--fail-above=5", "--focus=g", grown, check=False)
    assert result.returncode == 3


@pytest.mark.parametrize(
    "counts, options, verdict, headline",
    [
        ((330, 200), [], "less", "47% faster than old, beyond sampling error"),
        ((900, 600), [], "more", "50% slower than old, beyond sampling error"),
        ((1, 0), [], "less", "99.9% faster than old, beyond sampling error"),
        ((600, 400), [], "unclear", "The same total as old"),
        (
            (610, 400),
            [],
            "unclear",
            "No clear change from old: +1% is within sampling error (±8.8%)",
        ),
        ((400, 600), [], "unclear", "The same total as old, but g grew by 20% of the total"),
        (
            (300, 400),
            ["--focus=f"],
            "less",
            "50% faster than old, beyond sampling error (filtered)",
        ),
        ((60, 40), ["--normalize"], "unclear", "Scaled to old: no row changed much beyond"),
        ((300, 200), ["--sample_index=0"], "less", "50% lower in samples than old, beyond"),
    ],
)
def test_headline(save, counts, options, verdict, headline):
    old = save({"f": 600, "g": 400}, "old")
    result = report(f"--diff_base={old}", *options, save(dict(zip("fg", counts))))
    assert result["verdict"] == verdict and result["headline"].startswith(headline)
    assert "Base: old" in result["header"]


def test_a_base_with_the_same_name_is_named_with_its_folder(save, tmp_path):
    (tmp_path / "v1").mkdir()
    save({"f": 600}, "v1/p"), save({"f": 300}, "p")
    assert "than v1/p," in report("--diff_base=v1/p", "p", cwd=tmp_path)["headline"]


@pytest.mark.parametrize(
    "view", "text tree peek=. callers=same list=. traces tags dot flame html json".split()
)
def test_every_view_has_the_headline(base, new, view):
    headline = f"11% slower than {base.name}, beyond sampling error"
    assert headline in symprof(f"--{view}", f"--diff_base={base}", new).stdout


@pytest.mark.parametrize("view", "text tree peek=. callers=same|slower list=. traces dot".split())
def test_every_view_marks_noise(base, new, view):
    text = symprof(f"--{view}", "--unit=ms", f"--diff_base={base}", new).stdout
    assert "~+80ms" in text and "+2000ms" in text and "~+2000ms" not in text


def test_noise_has_no_colour_in_a_graph(base, new):
    text = symprof("--dot", f"--diff_base={base}", new).stdout
    grey = {line.split('"')[1] for line in text.splitlines() if ' color="#969696"' in line}
    assert grey == {r"same\n~+0.08s (1.00%)", "  ~+0.08s"}


@pytest.mark.parametrize("view", ["--text", "--tree", "--dot"])
def test_noise_does_not_crowd_out_a_change(save, view):
    old, grown = save({"noisy": 10000, "small": 10}), save({"noisy": 10200, "small": 100})
    text = symprof(view, "--nodecount=1", f"--diff_base={old}", grown).stdout
    assert "small" in text and "noisy" not in text


def test_changes_that_cancel_in_a_callee_show_as_shares_of_the_base(save):
    old, moved = save({"a;f": 500, "b;f": 500}), save({"a;f": 300, "b;f": 701})
    for view in "--callers=f", "--peek=f":
        assert "-0.80s 20.00%" in symprof(view, "--unit=s", f"--diff_base={old}", moved).stdout


def test_traces_pair_the_two_sides(save):
    old, grown = (
        save(pprof.Profile().add(["f"], count, pid=count).add(["f"], 100, pid=count + 1, job="a"))
        for count in (100, 300)
    )
    lines = symprof("--traces", f"--diff_base={old}", grown).stdout.split("-+-")[1:-1]
    assert [part.split()[1:-1] for part in lines] == [["+800ms", "f"]]


def test_addresses_of_two_builds_are_not_comparable(save):
    def build(build_id, address):
        app = pprof.Mapping(0x1000, 0x9000, 0, "/gone/app", build_id, True)
        return save(pprof.Profile().add([at("f", "a.c", 3, app, address)], 200))

    def is_warned(*arguments):
        return any("addresses do not correspond" in n for n in report(*arguments)["notes"])

    option = f"--diff_base={build('aa', 0x1010)}"
    assert is_warned("--addresses", option, build("bb", 0x1020))
    assert not is_warned("--addresses", option, build("aa", 0x1020))
    assert not is_warned(option, build("bb", 0x1020))


def test_other_views_of_a_comparison(base, new, tmp_path):
    option = f"--diff_base={base}"
    assert "main;faster 600 300\n" in symprof("--collapsed", option, new).stdout
    assert "-1.20s (15.00%)" in symprof("--dot", option, new).stdout
    assert "no negative costs" in symprof("--callgrind", option, new, check=False).stderr
    symprof("--proto", option, "-o", tmp_path / "saved", new)
    assert report(tmp_path / "saved") == report(option, new)
    assert "absent: No such file" in refusal("--diff_base=absent", new)
