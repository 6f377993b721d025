"""The views that other tools read."""

import re

import pytest

from harness import pprof, require_program, run, symprof
from harness.made_up_files import at, process
from harness.report_reading import MS, PERIOD, flat, report, stacks


@pytest.mark.parametrize("inclusive, column", [("no", "flat"), ("yes", "cum")])
def test_callgrind_annotate_confirms_the_totals(sample, tmp_path, inclusive, column):
    symprof("--callgrind", "-o", tmp_path / "out", sample)
    options = [f"--inclusive={inclusive}", "--threshold=100", "--auto=no"]
    text = run(require_program("callgrind_annotate"), *options, tmp_path / "out").stdout
    rows = re.findall(r"^ *([1-9][\d,]*) \(.*?\) +(?:\?\?\?:)?(\w+)", text, re.M)
    expected = {node["name"]: node[column] for node in report(sample)["nodes"] if node[column]}
    assert {name: int(n.replace(",", "")) for n, name in rows} == {"PROGRAM": 4000 * MS, **expected}


def test_collapsed_follows_time_when_samples_weigh_differently(save):
    path = save(pprof.Profile().add(["user"], 100, 100 * PERIOD).add(["read"], 10, 160 * PERIOD))
    assert stacks(path) == {"user": 100, "read": 160}
    assert stacks("--sample_index=samples", path) == {"user": 100, "read": 10}
    assert stacks("--unit=ms", path) == {"user": 400, "read": 640}


def test_proto_keeps_the_report(save, tmp_path):
    profile = process(7, "work", root=1, end="open", frequency=4000, rate_limit="perf is off")
    profile.add([at("f", "f.h", 2, inlined_into=[("g", "g.c", 3)]), 0x7000], 9, pid=7, tid=8)
    original = save(profile, "out.prof")
    save(process(9, "child"), "out.prof_9")
    symprof("--proto", "-o", tmp_path / "whole", original)
    before, after = report("--lines", original), report("--lines", tmp_path / "whole")
    assert before == after and len(after["notes"]) >= 2
    assert flat("--pid=9", tmp_path / "whole") == {"child": 200}
    assert flat("--no-children", tmp_path / "whole") == {"work": 200, "f": 9}


def test_proto_applies_filters(sample, tmp_path):
    symprof("--proto", "--focus=parse", "--hide=lex", "-o", tmp_path / "part", sample)
    assert [(s.names, s.values) for s in pprof.read(tmp_path / "part").samples] == [
        (["parse", "main"], [500, 500 * PERIOD])
    ]
