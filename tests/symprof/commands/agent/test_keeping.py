"""The folder of --keep: its limits, its sums, and reports of a range of its time."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from harness import TESTS, pprof, symprof
from harness.heap_runs import figures
from harness.keeping import KEPT, bytes_on_disk, keeping, kept, round_name, rounds
from harness.made_up_files import heap_process, process
from harness.outlets import fresh_process, leave
from harness.profiled import read, under

NIGHT = 1_798_599_600_000  # 2026-12-30T03:00Z, in milliseconds
UTC = {"TZ": "UTC"}


def put_round(profile, start_ms, length_ms=10_000, stream="cpu"):
    (KEPT / stream / ".sums").mkdir(parents=True, exist_ok=True)
    profile.time_nanos = start_ms * 10**6
    return profile.write(KEPT / stream / round_name(start_ms, start_ms + length_ms))


def running(function, count):
    return process(7, function, count, end="went_on", wall_ns=10**10)


def counts(*options):
    profile = pprof.read(symprof("--proto", *options, KEPT, binary=True, env=UTC).stdout)
    return {sample.leaf: sample.values[0] for sample in profile.samples}


@pytest.fixture
def night():
    """A round of `before`, six of `during` from 03:00 on, and one of `after`."""
    for number, function in enumerate(["before", *["during"] * 6, "after"], -1):
        put_round(running(function, 1000 + number), NIGHT + 10_000 * number)


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], {"before": 999, "during": 6015, "after": 1006}),
        (["--from=03:00", "--to=03:01"], {"during": 6015}),
        (["--from=2026-12-30T04:00:14+01:00", "--to=03:00:26"], {"during": 2003}),
        (["--from=03:00:11", "--to=03:00:12"], {"during": 1001}),
        (["--to=10"], {"before": 999}),
        (["--from=-10s"], {"after": 1006}),
    ],
)
def test_a_range_takes_the_rounds_that_are_mostly_in_it(night, options, expected):
    assert counts(*options) == expected


def test_the_report_is_of_one_process_over_the_time_that_was_taken(night):
    text = symprof("--from=03:00:04", "--to=03:01", KEPT, env=UTC).stdout
    assert "Time: 2026-12-30 03:00:00 UTC\nDuration: 60s," in text
    assert "processes" not in text and "still running" not in text


def test_a_range_without_rounds_says_which_there_are(night):
    result = symprof("--from=2026-12-29", "--to=2026-12-30", KEPT, env=UTC, check=False)
    assert result.returncode == 1
    assert "from 2026-12-30T02:59:50 to 2026-12-30T03:01:10" in result.stderr


def test_two_ranges_are_compared(night):
    options = "--from=03:00", "--to=03:00:20", "--base-to=03:00"
    assert counts(*options) == {"before": -999, "during": 2001}
    text = symprof(*options, KEPT, env=UTC).stdout
    assert "Base: kept from 2026-12-30T02:59:50 to 2026-12-30T03:00:00" in text
    assert "differ in length" in text


def test_a_range_is_compared_with_the_whole_of_a_file(night):
    process(8, "good", 50).write(Path("good.prof"))
    assert counts("--from=-10s", "--diff_base=good.prof") == {"good": -50, "after": 1006}


def test_a_long_round_that_the_range_cuts_is_told_of(night):
    put_round(running("backlog", 5), NIGHT - 3_610_000, 3_600_000)
    result = symprof("--from=02:50", KEPT, env=UTC)
    assert "backlog" not in result.stdout
    assert "is one round, which cannot be divided and is left out" in result.stderr


def test_a_damaged_round_costs_only_itself(night):
    rounds()[0].write_bytes(b"")
    assert counts() == {"during": 6015, "after": 1006}
    assert f"left out {rounds()[0]}" in symprof(KEPT).stderr


class TestHeap:
    @pytest.fixture(autouse=True)
    def growing(self, night):
        for number, in_use in enumerate([10, 30, 20]):
            heap = heap_process(7, end="went_on")
            heap.add(["cache"], 5, 500, in_use, 100 * in_use, 0, pid=7, bytes=100)
            if number == 0:
                heap.add(["startup"], 1, 100, 1, 100, 0, pid=7, bytes=100)
            put_round(heap, NIGHT + 10_000 * number, stream="heap")

    def test_allocations_are_summed_and_blocks_in_use_are_not(self):
        assert figures(kept("heap")) == (16, 1600, 20, 2000)
        assert figures(kept("heap", "--to=20")) == (11, 1100, 30, 3000)
        assert figures(kept("heap", "--to=10")) == (6, 600, 11, 1100)

    def test_the_sample_type_chooses_the_stream(self):
        for flag, total in ("--inuse_space", 2000), ("--alloc_objects", 16):
            assert json.loads(symprof("--json", flag, KEPT).stdout)["total"] == total
        assert "no round with wall" in symprof("--locks", KEPT, check=False).stderr

    def test_two_times_show_what_grew(self):
        assert figures(kept("heap", "--to=20", "--base-to=10"), under("cache"))[2:] == (20, 2000)


def test_sums_stand_for_their_rounds():
    start = (time.time_ns() // 10**6 // 36_000 - 3) * 36_000
    for number in range(-5, 400):
        put_round(running(f"f{number % 7}", 10 + number), start + 100 * number, 100)
    ranges = [], ["--from=0.3", "--to=38"], ["--from=7.25", "--to=19.15"]
    expected = [counts(*options) for options in ranges]
    long_sum = KEPT / "cpu/.sums" / round_name(start, start + 36_000)
    with keeping() as agent:
        agent.wait_for(long_sum.exists)
    assert [counts(*options) for options in ranges] == expected
    rounds()[100].write_bytes(b"not read")
    assert counts() == expected[0]
    long_sum.write_bytes(b"")
    assert counts() == expected[0]


def test_old_rounds_go_with_their_sums():
    now = time.time_ns() // 10**6
    old, recent = (put_round(running("f", 1), now - age) for age in (7_200_000, 1_800_000))
    old_sum = shutil.copy(old, KEPT / "cpu/.sums")
    foreign = KEPT / "cpu/notes.txt"
    foreign.touch()
    with keeping("--keep-for=1h") as agent:
        agent.wait_for(lambda: not old.exists())
    assert rounds() == [recent] and foreign.exists() and not os.path.exists(old_sum)


def test_the_oldest_rounds_of_all_streams_make_room():
    now = time.time_ns() // 10**6
    paths = [
        put_round(running("f", 1), now - 10_000 * age, stream=stream)
        for age in range(20, 1, -1)
        for stream in ["wall" if age % 2 else "cpu"]
    ]
    with keeping("--keep-size=40k", "--every=3600") as agent:
        agent.wait_for(lambda: not paths[8].exists())
    assert [path.exists() for path in paths] == [False] * 9 + [True] * 10
    assert bytes_on_disk(paths) <= 40 << 10


def test_the_first_release_s_folder_and_journal_still_serve():
    """The agent was stopped halfway through the run that wrote followed.prof."""
    shutil.copytree(TESTS / "fixtures/v4/kept", KEPT)
    shutil.copy(TESTS / "fixtures/v4/followed.prof", "out.prof")
    half = kept().total()
    leave(other := fresh_process("other"))
    with keeping("--keep-for=3660d") as agent:
        agent.wait_for(lambda: len(rounds()) > 1)
    assert 0 < half < read().total() == kept().total() - other.total()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--keep=k", "no profile given"),
        ("out.prof", "nothing to do"),
        ("--keep=k --every=0 out.prof", "--every needs a time"),
        ("--keep=k --keep-for=7kB out.prof", "--keep-for needs a time"),
        ("--keep=k --keep-size=3s out.prof", "--keep-size needs a size"),
        ("--keep=/dev/null/k out.prof", "cannot make the folder"),
        ("--keep=k ./", "is a folder"),
    ],
)
def test_mistakes_are_refused(arguments, message):
    result = symprof("agent", *arguments.split(), check=False)
    assert result.returncode != 0 and message in result.stderr
