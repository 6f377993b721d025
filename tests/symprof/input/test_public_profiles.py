"""google/pprof's own test profiles, and its tool as the oracle."""

import re

import pytest

from harness import public_profiles, require_program, run, symprof
from harness.report_reading import MS, report, stacks, table_rows

LARGE = "internal/proftest/testdata/large.cpu"
SMALL = "internal/report/testdata/sample.cpu"
TOTALS_MS = {
    "profile/testdata/cppbench.cpu": 7120,
    "profile/testdata/go.crc32.cpu": 2110,
    "profile/testdata/gobench.cpu": 3050,
    "profile/testdata/java.cpu": 70,
    "internal/driver/testdata/cppbench.cpu": 7120,
    "internal/driver/testdata/cppbench.cpu_no_samples_type": 7120,
    SMALL: 1760,
    LARGE: 240290,
}


def go_top(*arguments):
    return run(require_program("go"), "tool", "pprof", "-top", "-unit=ms", *arguments).stdout


@pytest.mark.parametrize("name", TOTALS_MS)
def test_totals(name):
    assert report(public_profiles() / name)["total"] == TOTALS_MS[name] * MS


# pprof takes the two callers that nearly all of go.crc32's stacks share for signal frames.
@pytest.mark.parametrize(
    "name, real_callers",
    [("cppbench.cpu", ""), ("go.crc32.cpu", "0000000000430cc3;0000000000430c4b;")],
)
def test_legacy_stacks_are_those_that_pprof_lists(name, real_callers):
    path = public_profiles() / "profile/testdata" / name
    listing = path.with_name(f"{name}.string").read_text()
    addresses = dict(re.findall(r"^ *(\d+): 0x(\w+) M=", listing, re.M))
    expected = {}
    for count, ids in re.findall(r"^ +(\d+) +\d+: ([\d ]+)$", listing, re.M):
        stack = ";".join(addresses[number].zfill(16) for number in reversed(ids.split()))
        expected[stack] = expected.get(stack, 0) + int(count)
    found = {re.sub(r" [^;]*", "", s): count for s, count in stacks("--addresses", path).items()}
    assert any(real_callers in stack for stack in found)
    assert {stack.replace(real_callers, ""): count for stack, count in found.items()} == expected


@pytest.mark.parametrize(
    "name, options",
    [
        (LARGE, "-nodefraction=0 -edgefraction=0"),
        (SMALL, "-cum"),
        (SMALL, "-lines"),
        (SMALL, "-noinlines -nodecount=4"),
        (SMALL, "-focus=mapassign -ignore=typedmem -relative_percentages"),
        (SMALL, "-hide=evacuate|overflow"),
        (SMALL, "-show=^main"),
        (SMALL, "-show_from=mapassign"),
        (SMALL, "-prune_from=growWork"),
    ],
)
def test_rows_agree_with_go_pprof(name, options):
    arguments = [*options.split(), public_profiles() / name]
    ours = table_rows(symprof("-top", "-unit=ms", *arguments).stdout)
    assert ours and ours == table_rows(go_top(*arguments))


def test_go_pprof_reads_what_proto_writes(tmp_path):
    original = public_profiles() / SMALL
    symprof("--proto", "-o", tmp_path / "copy", original)
    assert go_top("-lines", tmp_path / "copy") == go_top("-lines", original)
