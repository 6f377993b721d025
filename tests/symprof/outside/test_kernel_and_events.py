"""--kernel and --event."""

import collections
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import SYMPROF, pprof, require_program, run, symprof
from harness.attaching import about, allows, as_ordinary_user, record_steps, require_kernel_names
from harness.attaching import require_perf, share_error, target
from harness.profiled import labelled, share, under
from harness.recording import record

READS_AND_FAULTS = "burn 300 read_zeros 400 fault 150000"


def has_kernel_functions(sample):
    return sample.leaf.endswith("_[k]")


def aliases_of(name):
    """Of which perf and symprof may each choose another."""
    rows = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    addresses = {row[0] for row in rows if row[2] == name}
    return {f"{row[2].split('.')[0]}_[k]" for row in rows if row[0] in addresses}


def require_hidden_kernel(user):
    if allows("kernel", user):
        pytest.skip("the system forbids nothing in the kernel to an ordinary user")


def test_kernel_functions_stand_under_the_stack_that_caused_them():
    require_kernel_names()
    profile = record_steps("burn 200 read_zeros 200", "--kernel").profile
    assert profile.total(under("vfs_read_[k]", "read_zeros", "main")) == about(0.2)
    assert profile.total(has_kernel_functions) == profile.total(labelled(mode="kernel"))
    in_kernel = [
        at for s in profile.samples for at in s.stack if at.lines[0].function.endswith("_[k]")
    ]
    assert {(at.address, at.mapping.path[:7]) for at in in_kernel} == {(0, "[kernel")}
    for view in "--text", "--tree", "--traces", "--collapsed", "--dot", "--callgrind", "--flame":
        assert "vfs_read_[k]" in symprof(view, "out.prof").stdout, view
    assert "[kernel]" in symprof("--modules", "out.prof").stdout


def test_without_the_flag_kernel_time_is_its_callers():
    require_perf("kernel")
    profile = record_steps("read_zeros 200").profile
    assert profile.total(lambda s: labelled(mode="kernel")(s) and "read_zeros" in s.names) == about(
        0.2
    )
    assert profile.total(has_kernel_functions) == 0


def test_agrees_with_perf_on_the_same_run():
    require_kernel_names()
    perf = [require_program("perf"), "record", "-q", "-N", "-e", "task-clock", "-c", 917_000]
    both = [*perf, "-o", "perf.data", "--", target(), *READS_AND_FAULTS.split()]
    if run(*perf, "-o", "perf.data", "--", "true", check=False).returncode:
        pytest.skip("the system forbids perf record")
    record("--kernel", *both)
    lines = run("perf", "script", "-i", "perf.data", "-F", "ip,sym").stdout.splitlines()
    theirs = collections.Counter(
        line.split()[1] for line in lines if line.split()[0].startswith("ffff")
    )
    profile, own = pprof.read("out.prof"), labelled(program="target")

    def assert_agrees(keep, count):
        expected = count / len(lines)
        error = 2**0.5 * share_error(expected, len(lines)) + 0.03
        assert share(profile, keep, own) == pytest.approx(expected, abs=error)

    assert_agrees(has_kernel_functions, theirs.total())
    for name, count in theirs.most_common(3):
        names = aliases_of(name)
        assert_agrees(lambda sample: sample.leaf in names, count)


def test_without_privilege_it_says_what_is_needed_and_records_the_rest():
    with as_ordinary_user() as (user, own):
        require_hidden_kernel(user)
        options = dict(program=shutil.copy(target(), "."), prefix=user, symprof=own)
        outcome = record_steps("burn 200", "--kernel", **options)
    assert re.search(
        "left out: .*root, CAP_PERFMON, or kernel.perf_event_paranoid", outcome.messages
    )
    assert outcome.profile.cum("burn") == about(0.2)


def test_hidden_names_are_explained():
    require_kernel_names()
    blind = [require_program("setpriv"), "--bounding-set=-syslog", "--inh-caps=-syslog"]
    seen = run(*blind, "grep", "-m1", " T ", "/proc/kallsyms", check=False)
    if seen.returncode or int(seen.stdout.split()[0], 16):
        pytest.skip("the system forbids hiding the kernel's addresses")
    outcome = record_steps("read_zeros 200", "--kernel", symprof=[*blind, SYMPROF])
    assert "CAP_SYSLOG" in outcome.messages and outcome.profile.total(has_kernel_functions) == 0
    assert outcome.profile.cum("read_zeros") == about(0.2)


def test_page_faults_are_counted_where_they_happen():
    result = record(
        "--event=page-faults", target(), *"fault 30000 burn 50 fault_more 90000".split()
    )
    profile = pprof.read("out.prof")
    assert profile.sample_types == [("samples", "count"), ("page-faults", "count")]
    assert profile.cum("fault") == pytest.approx(30000, rel=0.05)
    assert profile.cum("fault_more") == pytest.approx(90000, rel=0.05)
    assert re.search(r"wrote out.prof: \d+ page-faults in 1 process", result.stderr)
    assert json.loads(symprof("--json", "out.prof").stdout)["type"] == "page-faults"


def test_context_switches_are_counted_where_they_happen():
    require_perf("kernel")
    outcome = record_steps("nap 300", "--event=context-switches")
    assert outcome.profile.cum("nap") == pytest.approx(outcome.figures["switches"], rel=0.1)


def test_context_switches_need_privilege():
    with as_ordinary_user() as (user, own):
        require_hidden_kernel(user)
        result = run(*own, "record", "--event=cs", "touch", "ran", check=False)
        assert result.returncode == 1 and not os.path.exists("ran")
    assert "happen in the kernel" in result.stderr and "CAP_PERFMON" in result.stderr


@pytest.mark.parametrize("event", ["cycles", "instructions"])
def test_hardware_events_are_counted_or_refused(event):
    result = record(f"--event={event}", target(), "burn", 100, check=False)
    if result.returncode == 0:
        assert allows("hardware") and pprof.read("out.prof").sample_types[1] == (event, "count")
    else:
        assert result.returncode == 1 and f"counter that can sample {event}" in result.stderr
