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


def test_other_views_of_a_comparison(base, new, tmp_path):
    option = f"--diff_base={base}"
    assert "main;faster 600 300\n" in symprof("--collapsed", option, new).stdout
    assert "-1.20s (15.00%)" in symprof("--dot", option, new).stdout
    assert "no negative costs" in symprof("--callgrind", option, new, check=False).stderr
    symprof("--proto", option, "-o", tmp_path / "saved", new)
    assert report(tmp_path / "saved") == report(option, new)
    assert "absent: No such file" in refusal("--diff_base=absent", new)
