"""The text of perf script."""

import pytest

from harness import symprof
from harness.made_up_files import process
from harness.report_reading import MS, flat, refusal, report, stacks


def sample(heading, *frames):
    lines = (f"\t{address:16x} {rest}\n" for address, rest in frames)
    return f"{heading} \n{''.join(lines)}\n"


MAIN = (0x1200, "main+0x10 (/opt/my app)")
SOLVE = (0x1100, "solve(int, char const*)+0x4 (/opt/my app)")
READ = (0xFFFFFFFF81000010, "vfs_read+0x20 ([kernel.kallsyms])")
TEXT = (
    "# cmdline : perf record -g\n#\n"
    + sample("app 10/10 [001] 5.000000:    1000000 cpu-clock:pppH:", SOLVE, MAIN)
    + sample("app 10/10 [001] 5.500000:    5000000 cpu-clock:pppH:", SOLVE, MAIN)
    + sample("pool 1: x 10/11 [000] 7.000000:    2000000 cpu-clock:pppH:", READ, MAIN)
)


@pytest.fixture
def read(save):
    return lambda text: save(text.encode())


def values(*arguments):
    return {node["name"]: node["flat"] for node in report(*arguments)["nodes"] if node["flat"]}


def labels(path):
    return {(tag["key"], tag["label"]): tag["value"] for tag in report(path)["tags"]}


def test_periods_weigh_the_samples(read):
    result = report(read(TEXT))
    assert (result["type"], result["unit"], result["samples"]) == ("cpu", "nanoseconds", 3)
    assert (result["total"], result["duration_ns"]) == (8 * MS, 2000 * MS)
    assert stacks("--unit=ms", read(TEXT)) == {
        "main;solve(int, char const*)": 6,
        "main;vfs_read": 2,
    }
    assert result["header"][0] == "File: my app"


def test_threads_and_modes_are_labels(read):
    assert labels(read(TEXT)) == {
        ("event", "cpu-clock:pppH"): 8 * MS,
        ("pid", "10"): 8 * MS,
        **dict.fromkeys([("tid", "10"), ("thread", "app"), ("mode", "user")], 6 * MS),
        **dict.fromkeys([("tid", "11"), ("thread", "pool 1: x"), ("mode", "kernel")], 2 * MS),
    }
    assert flat("--tagfocus=thread=pool", read(TEXT)) == {"vfs_read": 1}


@pytest.mark.parametrize(
    "heading, thread, total",
    [
        ("worker 2 77 5.000001:     300 cycles:u:", "worker 2", 300),
        ("worker 77 [003] 5.000000001:     300 cycles:", "worker", 300),
        ("worker 70/77 [003] U     5.000001:     300 cpu_core/cycles/:", "worker", 300),
        ("worker    77        300 cycles:", "worker", 300),
        ("worker 77 5.000001: cycles:", "worker", 1),
        ("worker 77 [003] 5.000001: sched:sched_switch: prev_comm=a prev_pid=1", "worker", 1),
        ("worker    77", "worker", 1),
    ],
)
def test_headings_of_other_fields_and_versions(read, heading, thread, total):
    path = read(sample(heading, SOLVE, MAIN))
    assert labels(path)["tid", "77"] == labels(path)["thread", thread] == total
    assert list(stacks(path)) == ["main;solve(int, char const*)"]


def test_samples_without_callers(read):
    line = "             app    77     5.000001:     250000 cpu-clock:      5500001100 {}\n"
    path = read(line.format("f+0x4 (/bin/app)") * 3 + line.format("g+0x1 (/bin/app)"))
    assert values(path) == {"f": 750_000, "g": 250_000}


def test_each_event_is_a_sample_type(read):
    faults = sample("app 1 5.0: 40 page-faults:", MAIN) * 3
    path = read(faults + sample("app 1 5.1: 900 cycles:u:", SOLVE, MAIN))
    assert values(path) == {"solve(int, char const*)": 900} and report(path)["samples"] == 1
    assert values("--sample_index=page-faults", path) == {"main": 120}
    assert "page-faults (3 samples), cycles (1 sample)" in symprof(path).stdout


def test_inlined_frames_and_source_lines(read):
    path = read(
        sample(
            "app 1 5.0: 7 cycles:",
            (0x1100, "step+0x4\n  step.h:3 (inlined)"),
            (0x1100, "run+0x4 (/bin/app)\n  run.c:20"),
        )
    )
    assert list(stacks("--lines", path)) == ["run run.c:20;step step.h:3"]
    assert values("--noinlines", path) == {"run": 7}


def test_code_without_a_name_is_shown_by_its_module(read):
    path = read(sample("app 1 5.0: 7 cycles:", (0x10, "[unknown] (/lib/libz.so.1)"), MAIN))
    assert values(path) == {"[libz.so.1]": 7}
    assert "run perf script again" in symprof(path).stdout


def test_text_that_was_pasted_elsewhere(read):
    assert values(read(TEXT.replace("\t", "    ").replace("\n", "\r\n"))) == values(read(TEXT))


def test_stray_lines_are_counted(read):
    path = read(TEXT + "Warning: lost 2 chunks\n")
    assert values(path) == values(read(TEXT))
    assert "Skipped 1 line that perf script does not print" in symprof(path).stdout


def test_it_adds_to_a_profile_of_libsampler(read, save):
    assert values(read(TEXT), save(process(1, "vfs_read", 2)))["vfs_read"] == 10 * MS


def test_perf_data_is_told_how_to_convert(save):
    assert "perf script -F +pid -i FILE" in refusal(save(b"PERFILE2" + bytes(100)))


def test_disasm_says_why_it_cannot(read):
    result = symprof("--disasm=main", read(TEXT), check=False)
    assert result.returncode == 1 and "use perf annotate" in result.stdout + result.stderr
