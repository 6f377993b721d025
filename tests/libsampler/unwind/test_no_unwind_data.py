"""Code without unwind data, at every instruction, on a stack full of stale return addresses."""

import platform

import pytest

from harness.ports import AARCH64
from harness.walkers import FP, NATIVE, NO_FP, PLAIN, SHARED, Build, builds

NO_TABLES = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
REAL_CODE = {
    "big_numbers": "libgmp.so.10",
    "lua_traces": "libluajit-5.1.so.2",
    "regular_expressions": "libpcre2-8.so.0",
}


def step_through(build, name, *libraries, place="main"):
    plugin = build.plugin(f"no_data/{name}.c", *(f"-l:{library}" for library in libraries))
    counts = build.run("stepped", "plugin", place, plugin, LITTER=1, LD_BIND_NOW=1)
    assert counts["false caller"] == counts["blocked wrong"] == 0
    return counts


@pytest.mark.parametrize("name", REAL_CODE)
@builds(*PLAIN)
def test_real_assembly_and_generated_code(build, name):
    counts = step_through(build, name, REAL_CODE[name])
    inside = counts["libgmp.so.10" if name == "big_numbers" else "[anonymous]"]
    assert inside > 5000
    assert counts["points"] - counts["cfi right"] <= 0.05 * inside


@pytest.mark.parametrize("place", ["main", "thread"])
@builds(*PLAIN)
def test_odd_frames(build, place):
    counts = step_through(build, "odd_frames", place=place)
    assert counts["[anonymous]"] > 40 and counts["unmarked gap"] == 0
    # Unknown are the place of SP in a probing loop, and whether a frameless indirect call returns.
    assert counts["cfi right"] >= 0.9 * counts["points"]


@pytest.mark.parametrize("workload", ["frames", "c_library"])
@builds(*(Build(port, (NO_FP, *NO_TABLES)) for port in (NATIVE, AARCH64)))
def test_compiled_code_with_neither_unwind_data_nor_frame_pointers(build, workload):
    counts = build.run("stepped", workload, LITTER=1)
    assert counts["false caller"] == counts["unmarked gap"] == counts["start cut short"] == 0
    assert counts["cfi right"] >= 0.95 * counts["points"]


@pytest.mark.parametrize("library", ["libz.so.1", "libm.so.6", "libc.so.6"])
@builds(Build(NATIVE), Build(AARCH64))
def test_following_compiled_code_finds_what_its_unwind_data_says(build, library):
    followed = build.link_with_walker("followed.c", name="followed")
    counts = build.counts_of(followed, library, 1 if build.port is NATIVE else 5)
    for kind in ("", " after a call"):
        right = counts["right" + kind]
        assert right > 50 and counts["no return" + kind] <= 0.25 * right
        # These run on past a call that never returns. A walk has further checks for them.
        assert counts["wrong" + kind] <= 0.005 * right


@pytest.mark.parametrize("code", ["random", "library"])
@builds(*PLAIN)
def test_junk_does_no_harm_and_costs_a_bounded_effort(build, code):
    counts = build.counts_of(build.link_with_walker("junk.c", name="junk"), code)
    assert counts["walks"] == 20000 and counts["with callers"] > 0
    assert counts["most effort"] <= 5 * counts["effort limit"]


PITFALLS = {
    "hollow": "hollow_switch main",
    "loop": "popping_loop main",
    "large": "frameless gap through main",
    "cold": "stop never_returns gives_up calls_gives_up through main",
    "signal": "opaque gap main",
    "from_generated": "frameless gap enter main",
    "unloading": "stop generated generated enter main",
    "rewritten": "stop generated enter main",
}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the cases are x86-64 code")
@pytest.mark.parametrize("case", PITFALLS)
def test_code_that_could_mislead(case):
    build = Build(NATIVE, (FP,))
    program = build.link_with_walker("pitfalls.c", *SHARED, "-rdynamic", name="pitfalls")
    last = build.port.run(program, case).stdout.splitlines()[-1]
    assert last.strip() == PITFALLS[case]
