"""The walkers against the true call chain and libunwind, at every instruction and by timer."""

import pytest

from harness.ports import AARCH64, I386, MUSL, OLD_GLIBC
from harness.walkers import CLANG, FRAMED, NATIVE, NO_FP, PLAIN, Build, builds

SIGNED = Build(AARCH64, ("-mbranch-protection=standard",))
GLIBC = [*PLAIN, SIGNED, Build(OLD_GLIBC)]
OTHER_CODE = [
    Build(CLANG),
    Build(NATIVE, ("-O0",)),
    Build(NATIVE, ("-fcf-protection", "-fstack-clash-protection", "-Wl,-z,ibtplt")),
]


def in_modules(counts, prefix):
    return sum(number for name, number in counts.items() if name.startswith(prefix))


def check_cfi(counts, build, least_points):
    """Every point is right, but those in the C library's code with wrong data or with none."""
    assert counts["points"] >= least_points and not counts["start cut short"]
    assert counts["cfi wrong"] == counts["nested wrong"] == counts["guess wrong"] == 0
    assert counts["data wrong"] <= (0.02 * counts["points"] if build.port is I386 else 0)
    assert counts["nested right"] == counts["points"]
    assert counts["cfi right"] + counts["data wrong"] + counts["guess partial"] == counts["points"]


@builds(*GLIBC, *FRAMED, *OTHER_CODE, Build(MUSL))
def test_prologues_epilogues_and_odd_frames(build):
    counts = build.run("stepped", "frames")
    check_cfi(counts, build, 800)
    assert counts["cfi right"] == counts["points"]


@builds(*GLIBC)
def test_c_library_through_lazy_binding(build):
    counts = build.run("stepped", "c_library")
    check_cfi(counts, build, 20000)
    assert counts["guess partial"] == 0
    assert in_modules(counts, "libc.so") > 10000 and in_modules(counts, "ld-linux") > 1000


@builds(*PLAIN[:2])
def test_vdso(build):
    counts = build.run("stepped", "clocks")
    check_cfi(counts, build, 1000)
    assert counts["cfi right"] == counts["points"]
    assert counts["[vdso]"] > 20


@pytest.mark.parametrize("place", ["main", "thread", "handler", "altstack", "coroutine"])
@builds(*GLIBC, *OTHER_CODE)
def test_plugin(build, place):
    counts = build.run("stepped", "plugin", place)
    check_cfi(counts, build, 1000)
    assert counts["guess partial"] == 0
    assert counts["plugin.so"] > 50 and in_modules(counts, "ld-linux") > 100


@builds(*GLIBC)
def test_dlopen_and_start_up_code_without_unwind_data(build):
    counts = build.run("stepped", "loading")
    check_cfi(counts, build, 5000)
    assert counts["guess partial"] < counts["plugin.so"]


@pytest.mark.parametrize("place", ["main", "thread", "handler", "altstack"])
@builds(*PLAIN)
def test_libunwind_confirms_the_frames_under_the_workload(build, place):
    counts = build.run("stepped", "plugin", place, LD_BIND_NOW=1, ASK_LIBUNWIND=1)
    check_cfi(counts, build, 500)
    assert counts["libunwind right"] >= 0.9 * counts["points"]


@pytest.mark.parametrize("workload", ["frames", "plugin"])
@builds(*PLAIN, *FRAMED, SIGNED)
def test_choosing_libunwind_neither_crashes_nor_invents_callers(build, workload):
    counts = build.run("stepped", workload, CHOOSE_LIBUNWIND=1)
    assert counts["libunwind or cfi right"] == counts["points"] > 500


@builds(*PLAIN)
def test_choosing_libunwind_does_not_deadlock_in_the_loader(build):
    counts = build.run("stepped", "loading", CHOOSE_LIBUNWIND=1)
    assert counts["libunwind or cfi wrong"] <= counts["data wrong"]
    assert counts["libunwind or cfi right"] == counts["cfi right"] > 5000


@builds(*FRAMED)
def test_frame_pointer_walker_reaches_the_root_and_invents_nothing(build):
    counts = build.run("stepped", "frames")
    assert counts["fp wrong"] == 0
    assert counts["fp right"] + counts["fp skips"] >= 0.95 * counts["points"]
    assert counts["fp right"] >= 0.4 * counts["points"]


@builds(*PLAIN, *FRAMED, SIGNED, *OTHER_CODE)
def test_blocked_threads(build):
    counts = build.run("stepped", "waits", LD_BIND_NOW=1)
    assert counts["blocked wrong"] == 0
    # One call in four is syscall(), which on AArch64 keeps its caller in a register. Only frame
    # records lead on from there, and one of the seven lies above its function's variables.
    assert counts["blocked right"] == (21 if build.port is AARCH64 else 28)
    if build.port is AARCH64 and NO_FP not in build.flags:
        assert counts["blocked skips"] >= 6


@pytest.mark.parametrize("place", ["thread", "altstack"])
@builds(*GLIBC)
def test_timer(build, place):
    counts = build.run("timed", "everything", place)
    assert counts["points"] == 4000
    assert counts["cfi wrong"] == counts["guess partial"] == 0
    assert counts["cfi right"] >= 0.9 * counts["points"]


@pytest.mark.slow
@pytest.mark.parametrize("place", ["main", "thread", "handler"])
def test_musl_which_has_no_unwind_data(place):
    counts = Build(MUSL).run("stepped", "plugin", place)
    assert counts["cfi wrong"] == counts["nested wrong"] == 0
    assert counts["cfi right"] >= counts["walkers"] + counts["plugin.so"] > 300
    assert counts["guess wrong"] == 0
    assert counts["cfi right"] == counts["points"] and not counts["start cut short"]
