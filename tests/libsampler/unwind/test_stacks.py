"""The profile is ordinary pprof, and its stacks are whole and true with each walker."""

import os
import re
import time
from pathlib import Path

import pytest

from harness import SHARED_PROGRAMS, pprof, real_programs, require_program, run, symprof
from harness import whole_stacks
from harness.pprof import marked
from harness.profiled import OUTPUT, host, in_module, profiled, program, script, seconds, share
from harness.profiled import under
from harness.tolerance import assert_time, assert_times

PROGRAMS = Path(__file__).parent / "programs"
WALKERS = {"cfi": [], "fp": ["-fno-omit-frame-pointer", "-O0"], "libunwind": []}


def test_the_file_is_gzipped_pprof_with_mappings_and_build_ids():
    command, began = script("alpha=100 in_kernel=50"), time.time_ns()
    result = profiled(command)
    profile = pprof.read(OUTPUT)
    assert OUTPUT.read_bytes().startswith(b"\x1f\x8b")
    assert profile.sample_types == [("samples", "count"), ("cpu", "nanoseconds")]
    assert profile.period_type == ("cpu", "nanoseconds")
    assert began <= profile.time_nanos <= time.time_ns()
    assert 0.15 <= profile.duration_nanos / 1e9 <= result.elapsed_seconds
    assert profile.mappings[0].path == str(command[0])
    files = [mapping for mapping in profile.mappings if mapping.path.startswith("/")]
    assert any("libc.so" in mapping.path for mapping in files)
    for mapping in files:
        assert f"Build ID: {mapping.build_id}\n" in run("readelf", "-n", mapping.path).stdout
    for at in (at for sample in profile.samples for at in sample.stack if at.mapping):
        assert at.mapping.start <= at.address < at.mapping.limit


@pytest.mark.parametrize("flags", ["-pie -fPIE", "-no-pie", "-O0", "-Os", "-Wl,--build-id=none"])
def test_however_the_program_is_built(flags):
    profile = profiled(script("deep=3:100", *flags.split())).profile
    chain = under("alpha", "descend", "descend", "descend", "deep", "take_steps", "main", "_start")
    assert_time(profile, chain, 0.1)


@pytest.mark.parametrize("walker", WALKERS)
def test_each_walker_finds_the_call_chain(walker):
    command = script("thread deep=4:150 end deep=4:150 join", *WALKERS[walker])
    result = profiled(command, unwinder=walker)
    assert result.stderr == "" and pprof.read(OUTPUT).facts["unwinder"] == walker
    in_alpha = [s.names for s in result.profile.samples if s.leaf == "alpha"]
    assert {tuple(names[1:6]) for names in in_alpha} == {("descend",) * 4 + ("deep",)}
    assert_times(result.profile, alpha=0.3, main=0.15)
    assert seconds(result.profile, in_module("libsampler")) == 0


@pytest.mark.parametrize("name", ["jit_code", "coroutines", "cxx_exceptions"])
def test_junk_in_the_frame_register_does_not_hurt_the_frame_pointer_walker(name):
    assert profiled([host(name)], unwinder="fp", frequency=4000).stdout == "ok\n"


def test_without_frame_pointers_that_walker_marks_its_stacks():
    profile = profiled(script("deep=4:100"), unwinder="fp").profile
    assert_time(profile, marked("[truncated"), 0.1)


@pytest.mark.parametrize("name", ["cxx_exceptions", "loader_lock"])
def test_choosing_libunwind_leaves_exceptions_and_the_loader_to_the_host(name):
    assert profiled([host(name)], unwinder="libunwind", frequency=1000).stdout == "ok\n"


def test_libunwind_is_not_loaded_unless_chosen():
    assert "libunwind.so" not in profiled(["cat", "/proc/self/maps"]).stdout


@pytest.mark.parametrize("walker", ["cfi", "libunwind"])
def test_library_functions_have_their_true_callers_in_plain_optimized_cxx(walker):
    profile = profiled(
        [program(SHARED_PROGRAMS / "library_calls.cc")], frequency=1000, unwinder=walker
    ).profile
    for callee, caller, others in [
        (r"_int_malloc|(__libc_)?malloc", "allocate_blocks", []),
        (r"(__)?strcmp\w*", "compare_names", ["cast_shapes"]),
        (r"(__cxxabiv1::)?__dynamic_cast", "cast_shapes", []),
    ]:

        def in_callee(sample):
            return any(re.fullmatch(callee, name) for name in sample.names)

        assert share(profile, in_callee, among=under(caller)) > 0.1, callee
        chains = [under(name, "main", "_start") for name in (caller, *others)]
        assert sum(share(profile, chain, among=in_callee) for chain in chains) > 0.98, callee


@pytest.mark.parametrize("walker", WALKERS)
def test_512_frames_are_kept_whole(walker):
    profile = profiled(script("deep=500:100", *WALKERS[walker]), unwinder=walker).profile
    stacks = [sample.names for sample in profile.samples if sample.leaf == "alpha"]
    assert {(names.count("descend"), "main" in names) for names in stacks} == {(500, True)}


@pytest.mark.parametrize("walker, depth", [*((name, 700) for name in WALKERS), ("cfi", 20000)])
def test_a_deeper_stack_keeps_both_ends_and_marks_the_gap(walker, depth):
    profile = profiled(script(f"deep={depth}:200", *WALKERS[walker]), unwinder=walker).profile
    both_ends = under("alpha", *["descend"] * 500, "[frames omitted]", "descend", "deep", "main")
    assert share(profile, both_ends, among=lambda sample: sample.leaf == "alpha") == 1


def test_code_in_a_second_mapping_of_the_program_has_its_name():
    assert_times(profiled([program(PROGRAMS / "code_copy.c")]).profile, copied_work=0.2)


@pytest.mark.parametrize("name", real_programs.NAMES)
def test_stacks_of_real_programs_reach_the_root(name):
    command = real_programs.command_for(name)
    result = profiled(command, frequency=4000)
    profile = pprof.read(OUTPUT)
    assert whole_stacks.whole_share(whole_stacks.stacks_of(profile), command[0]) >= 0.995
    assert seconds(profile) == pytest.approx(result.cpu_seconds, rel=0.1)


def test_go_pprof_opens_the_raw_and_the_symbolized_profile():
    def go_top(path):
        options = ["-top", "-unit=ns", "-nodefraction=0"]
        return run(require_program("go"), "tool", "pprof", *options, path).stdout

    profile = profiled(script("alpha=100 thread beta=50 end join")).profile
    symprof("--proto", "--output=named.prof", OUTPUT)
    for report in map(go_top, (OUTPUT, "named.prof")):
        assert int(re.search(r"of (\d+)ns total", report)[1]) == profile.total()
    assert int(re.search(r"(\d+)ns.* alpha\n", report)[1]) == profile.flat("alpha")


@pytest.mark.parametrize("frequency", [250, 4000])
def test_google_pprof_reads_the_legacy_format(frequency):
    command = script("alpha=300 thread beta=100 end join")
    result = profiled(command, format="legacy", frequency=frequency)
    assert os.listdir() == ["out.prof"]
    assert_times(result.profile, alpha=0.3, beta=0.1)

    legacy = whole_stacks.read_legacy(OUTPUT)
    reader = [require_program("google-pprof"), "--text", "--no-auto-signal-frm"]
    report = run(*reader, command[0], OUTPUT).stdout
    assert int(re.search(r"Total: (\d+)", report)[1]) == legacy.total(index=0)
    cumulative = int(re.search(r"(\d+) +[\d.]+% alpha\n", report)[1])
    assert cumulative * legacy.period == result.profile.cum("alpha")
