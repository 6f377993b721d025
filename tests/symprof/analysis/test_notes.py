import pytest

from harness import pprof, symprof
from harness.made_up_files import at, legacy, process
from harness.report_reading import MS, notes, report

MODULE = pprof.Mapping(0x1000, 0x2000, 0, "/gone/libasm.so", "", True)


def with_stack(*stack):
    return process(1, "work", 150).add(stack, 50)


CASES = {
    "Only 25 samples, too few to trust: a share of 50% may be off by 20": process(1, "f", 25),
    "has no samples": process(1),
    "process 1 (app), with 100% of the time, was killed": process(1, "f", end="open"),
    "replaced its program by exec": process(1, "f", end="exec"),
    "what ProfilerFlush wrote": process(1, "f", end="flushed"),
    "4000 Hz was asked for but 250 Hz delivered: perf is off. The seconds are still true": process(
        1, "f", frequency=4000, rate_limit="perf is off"
    ),
    "got no timer and were not sampled: no room": process(1, "f", timer_error="no room"),
    "20.00% of the CPU time (200ms) has no samples. The program's filter": process(
        1, "f", cpu_ns=1000 * MS, filtered=1
    ),
    "mostly waiting, or the machine was overloaded: it used the CPU for 10.00% of its 8s": process(
        1, "f", wall_ns=8000 * MS
    ),
    "75.00% of the run's CPU time (2.40s) went to child processes": process(
        1, "f", root=1, child_cpu_ns=2400 * MS, wall_ns=3200 * MS
    ),
    "25.00% of the time is under [lost: store full]": with_stack("[lost: store full]"),
    "25.00% of the time has stacks that were cut in libasm.so": with_stack(
        "leaf", at("f", mapping=MODULE, address=0x1001), "[truncated: no unwind data]"
    ),
    "25.00% of the time has stacks too deep": with_stack(*["f"] * 512, "[frames omitted]", "main"),
    "25.00% of the time has stacks in which callers of libasm.so may be missing": with_stack(
        at("f", mapping=MODULE, address=0x1001), "[frames omitted]", "main"
    ),
    "25.00% of the time is in or under generated code": with_stack(0x7000, "main"),
}


@pytest.mark.parametrize("expected", CASES)
def test_each_note_comes_alone(save, expected):
    (note,) = notes(save(CASES[expected]))
    assert expected in note


@pytest.mark.parametrize("mark", ["[frames omitted]", "[truncated: no unwind data]"])
@pytest.mark.parametrize(
    "facts, remedy",
    [
        (dict(program="java"), "-XX:+PreserveFramePointer"),
        (dict(program="node"), "V8 writes no unwind data"),
        (dict(program="luajit"), "-joff"),
        (dict(program="python3.12"), "If its runtime can keep frame pointers"),
        (dict(program="java", unwinder="fp"), "without CPUPROFILE_UNWINDER=fp"),
    ],
)
def test_the_remedy_for_missing_callers_is_that_of_the_runtime(save, mark, facts, remedy):
    profile = process(1, "work", 150, **facts).add([0x7000, mark], 50, pid=1)
    (note,) = [note for note in notes(save(profile)) if mark in note]
    assert remedy in note and "wrong" not in note
    assert ("-XX:" in note) == remedy.startswith("-XX:")


def test_a_sound_profile_has_no_notes(save):
    root = save(process(1, root=1, end="exec"), "out")
    save(process(1, child_cpu_ns=800 * MS, wall_ns=800 * MS, end="open"), "out_1.live")
    save(process(3, "fork", 1, end="exec"), "out_3.live")
    save(process(2, "work"), "out_2")
    assert notes(root) == []


def test_many_brief_processes(save):
    root = save(process(1, root=1, child_cpu_ns=2000 * MS, wall_ns=2000 * MS), "out")
    for pid in range(2, 22):
        save(
            process(pid, "f", 10, cpu_ns=10 * MS, delivered=200 if pid == 2 else 250), f"out_{pid}"
        )
    save(process(22, "fork", 10, cpu_ns=40 * MS, end="exec"), "out_22.live")
    result = report(root)
    (note,) = result["notes"]
    assert note.startswith("58.00% of the run's CPU time (1.16s) went to child processes")
    assert "while it is forked, loaded or torn down" in note
    header = "\n".join(result["header"])
    assert "Coverage: 840ms sampled in processes that used 240ms" in header
    assert "250 Hz asked, 248 Hz delivered" in header


def test_a_comparison_tells_of_missing_names_once(save):
    base, new = (save(with_stack(0x7000, "main")) for _ in range(2))
    assert sum("generated code" in note for note in notes(f"--diff_base={base}", new)) == 1


def test_callers_do_not_repeat_a_module_that_the_name_gives(save):
    path = save(with_stack("f", at("libasm.so+0x10", mapping=MODULE, address=0x1011)))
    assert "<- libasm.so+0x10\n" in symprof("--callers=^f$", path).stdout


def test_clocks_that_trail_a_live_files_samples(save):
    text = symprof(save(process(1, "f", end="open", cpu_ns=4 * MS))).stdout
    assert "Coverage: 100% of the CPU time is sampled (800ms of 800ms)" in text


def test_stacks_without_callers(save):
    assert "100% of the time has no callers" in notes(save(legacy([(200, 0x400100)])))[0]


def test_notes_stay_out_of_machine_readable_output(save):
    path = save(process(1, "f", 5))
    text, folded = symprof(path), symprof("--collapsed", path)
    assert text.stdout.splitlines()[-1].startswith("Note: Only 5") and text.stderr == ""
    assert folded.stdout == "f 5\n" and folded.stderr.startswith("Note: Only 5")


def test_header(save):
    profile = process(1, "f", 140, cpu_ns=800 * MS, wall_ns=1000 * MS)
    profile.add(["read"], 35, mode="kernel").add(["[lost: not sampled]"], 0, 100 * MS)
    profile.comments += ["a remark", "#hidden"]
    assert report(save(profile), env={"TZ": "UTC"})["header"] == [
        "a remark",
        "Type: cpu",
        "Time: 2023-11-14 22:13:20 UTC",
        "Duration: 1s, Total samples = 800ms (80.00%)",
        "Sampling: 175 samples, 250 Hz asked, 250 Hz delivered (thread clock)",
        "Coverage: 87.50% of the CPU time is sampled (700ms of 800ms)",
        "Mode: 80.00% user, 20.00% kernel",
    ]


def test_wall_clock_profiles_show_waiting_and_need_no_advice(save):
    profile = process(1, cpu_ns=400 * MS, wall_ns=4000 * MS, clock="wall")
    profile.sample_types[1] = ("wall", "nanoseconds")
    profile.add(["poll"], 900, state="blocked").add(["f"], 100, state="running")
    result = report(save(profile))
    assert "State: 10.00% running, 90.00% blocked, over all threads" in result["header"]
    assert result["notes"] == []


@pytest.mark.parametrize("option", ["--focus=rare", "--peek=rare", "--callers=rare"])
def test_rows_that_rest_on_a_handful_of_samples(save, option):
    path = save(process(1, "work", 996).add(["rare", "main"], 4))
    assert notes(path) == []
    assert "Note: The rows shown rest on only 4 samples of 1000," in symprof(option, path).stdout
    assert "Note:" not in symprof(option.replace("rare", "work"), path).stdout


def test_a_profile_that_is_spread_thin(save):
    (note,) = notes(save({f"main;f{number}": 3 for number in range(50)}))
    assert note.startswith("Even the costliest row rests on only 3 samples")


def test_a_comparison_says_each_note_once(save):
    def compared(base, new):
        return notes(f"--diff_base={save(base)}", save(new))[:-1]

    (note,) = compared(process(1, "f", 25), process(1, "f", 25))
    assert note.startswith("Only 25 samples") and note.endswith(". The same holds for the base.")
    (note,) = compared(process(1, "f", 49), process(1, "f", 25))
    assert note.endswith("holds for the base, with 49 in place of 25, 14 in place of 20.")
    own, of_base = compared(process(1, "f", end="open"), process(1, "f", 25))
    assert "base" not in own and of_base.startswith("In the base: The run did not end normally")
