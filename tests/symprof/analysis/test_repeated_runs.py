"""--runs: changes judged by the spread between runs."""

import functools
import itertools
import math
import os
import random
import statistics
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import pprof, symprof, wire
from harness.made_up_files import named, process
from harness.report_reading import PERIOD, flat, page_data, refusal, report, stacks

OLD, NEW = [900, 1100, 1000, 1200, 800], [1500, 1900, 1600, 1400, 1600]
# Student's t for 8 degrees of freedom, by the chance that it is exceeded in either direction.
T_8 = {0.05: 2.3060, 0.025: 2.7515}


@pytest.fixture
def compare(save, tmp_path):
    """Gives the arguments that compare two lists of runs, each a count or a mapping of stacks."""

    def arguments(old, new):
        for side, runs in ("old", old), ("new", new):
            for number, run in enumerate(runs):
                save({"main;f": run} if isinstance(run, int) else run, f"{side}.{number}")
        return ["--runs", f"--diff_base={tmp_path}/old.*", *sorted(tmp_path.glob("new.*"))]

    return arguments


def standard_error(old, new):
    pooled = sum((len(side) - 1) * statistics.variance(side) for side in (old, new))
    return math.sqrt(pooled / (len(old) + len(new) - 2) * (1 / len(old) + 1 / len(new))) * PERIOD


def test_values_are_means_and_errors_come_from_the_spread(compare):
    result = report(*compare(OLD, NEW))
    assert (result["selected_base"], result["selected"]) == (1000 * PERIOD, 600 * PERIOD)
    assert result["selected_error"] == pytest.approx(T_8[0.05] * standard_error(OLD, NEW), 1e-4)
    assert [result[key] for key in ("noise", "runs", "runs_base", "runs_shown")] == [
        "runs",
        5,
        5,
        1,
    ]
    assert result["headline"] == "60% slower than old.*, beyond the spread between runs"
    assert "Base: old.*, 5 runs of 3.20s to 4.80s" in result["header"]


@pytest.mark.parametrize("runs, t", [(2, 12.706), (3, 4.303), (4, 3.182), (6, 2.571), (31, 2.042)])
def test_one_new_run_is_judged_by_the_spread_of_the_base(compare, runs, t):
    old = [1000 + 500 * (number % 3) for number in range(runs)]
    expected = t * statistics.stdev(old) * math.sqrt(1 + 1 / runs) * PERIOD
    assert report(*compare(old, [1500]))["selected_error"] == pytest.approx(expected, 1e-3)


def test_a_row_with_half_the_cost_gets_half_the_chance_in_every_view(compare):
    old, new = ([{"main;a;f": n, "main;b;g": n} for n in side] for side in (OLD, NEW))
    arguments = compare(old, new)
    result = report(*arguments)
    error = pytest.approx(T_8[0.025] * standard_error(OLD, NEW), 1e-4)
    assert [n["cum_error"] for n in result["nodes"] if n["name"] != "main"] == [error] * 4
    assert [edge["error"] for edge in result["edges"]] == [error] * 4
    assert "f (+2.40s ± 1.21s from 4s" in symprof("--flame", *arguments).stdout
    data = page_data(*arguments)
    assert data["noise"]["student"][:2] == pytest.approx(list(T_8.values()), 1e-4)
    assert data["noise"]["weight"] == sum(map(abs, data["values"]))
    by_run = [0] * 10
    for run, value in zip(data["sampleRuns"], data["values"]):
        by_run[run] += 5 * abs(value) // PERIOD
    assert by_run == [2 * count for count in OLD + NEW]


def test_a_row_counts_as_nothing_in_a_run_that_lacks_it(compare):
    old, new = [{"f": 900}] * 5, [{"f": 900, "g": 300}] + [{"f": 900}] * 4
    symprof("--fail-above=1", *compare(old, new))


def test_runs_that_agree_by_luck_prove_nothing(compare):
    arguments = compare([{"f": 900}] * 5, [{"f": 900, "g": 1}] * 5)
    assert not any(node["significant"] for node in report(*arguments)["nodes"])


def test_sides_with_different_numbers_of_runs(compare):
    arguments = compare([1000, 1001], [1000, 1000, 1001])
    assert report(*arguments)["selected"] == pytest.approx(-PERIOD / 6, abs=3)
    counted = report("--sample_index=samples", *arguments)
    assert (counted["runs_shown"], counted["selected_base"], counted["selected"]) == (6, 6003, -1)
    assert list(stacks(*arguments)) == ["main;f 1001"]


def test_normalize_takes_the_machine_s_speed_out_of_each_run(compare):
    old = [{"f": 5 * speed, "g": 5 * speed} for speed in OLD]
    arguments = compare(old, [{"f": 5 * speed + speed // 2, "g": 5 * speed} for speed in OLD])
    symprof("--fail-above=1", *arguments)
    assert "f grew" in symprof("--fail-above=1", "--normalize", *arguments, check=False).stderr


def test_saved_runs_stay_runs(compare, tmp_path):
    arguments = compare(OLD, NEW[:4])
    expected = report(*arguments)
    symprof("--proto", "-o", tmp_path / "both", *arguments)
    assert report(tmp_path / "both") == expected
    symprof(
        "--proto", "-o", tmp_path / "less", *[a.replace("diff_", "") for a in map(str, arguments)]
    )
    assert report(tmp_path / "less")["selected"] == expected["selected"]

    for name, files in ("a", "old.[01]"), ("b", "old.[234]"), ("c", "new.*"):
        symprof("--runs", "--proto", "-o", tmp_path / name, *tmp_path.glob(files))
    assert flat(tmp_path / "a") == {"f": 2000}
    result = report("--diff_base=a", "--diff_base=b", "c", cwd=tmp_path)
    assert (result["runs_base"], result["nodes"]) == (5, expected["nodes"])


def test_a_run_can_be_left_out(compare):
    arguments = compare([9000] + OLD, [9000] + NEW)
    assert any("runs range from 3.20s to 36s" in note for note in report(*arguments)["notes"])
    result = report("--tagignore=run=1", *arguments)
    assert (result["runs"], result["total"], result["selected"]) == (5, 1000 * PERIOD, 600 * PERIOD)


def test_a_program_s_own_label_is_no_run(save):
    old, new = (save(pprof.Profile().add(["f"], n, run=1).add(["f"], n, run=2)) for n in (9, 99))
    assert report(f"--diff_base={old}", new)["noise"] == "sampling"


def test_an_empty_run_is_left_out(compare):
    result = symprof(*compare(OLD, [{}] + NEW))
    assert "new.0 has no samples" in result.stderr and result.stdout.startswith("60% slower")


def test_a_run_whose_first_process_only_waits_is_not_empty(save):
    names = [save(process(5, root=1), "p"), save(process(6, "f", parent_pid=5, start=9), "p_6")]
    assert symprof("--runs", *names).stderr == ""


def test_summed_recordings_are_pointed_out(save):
    old, *new = (save(process(pid, "f", run=pid, root=1)) for pid in range(1, 5))
    assert "summed: 1 in the base and 3 new" in symprof(f"--diff_base={old}", *new).stdout
    assert "summed" not in symprof("--runs", f"--diff_base={old}", *new).stdout
    assert f"the base is {old} alone" in symprof("--runs", "--diff_base", old, *new).stderr


@pytest.mark.parametrize("new_starts, is_warned", [((5, 6), True), ((1, 3), False)])
def test_runs_that_did_not_take_turns_are_pointed_out(compare, new_starts, is_warned):
    old, new = ([process(n + 1, "f", run=n, start=n) for n in s] for s in ((0, 2), new_starts))
    assert ("in turns" in symprof(*compare(old, new)).stdout) == is_warned


def test_a_pass_says_what_noise_could_hide(compare):
    arguments = compare(OLD, OLD)
    assert "up to 23.06% of the total would be" in symprof("--fail-above=5", *arguments).stderr
    assert symprof("--fail-above=25", *arguments).stderr == ""


def test_one_run_on_each_side_is_refused(compare):
    assert "--repeat" in refusal(*compare([9], [9]))


def test_one_run_does_not_count_twice(save):
    plain, other = save({"f": 9}), save(process(7, "f", run="cd", root=1))
    early, late = (save(process(5, "f", count, root=1)) for count in (100, 200))
    assert f"it has the samples of {plain}" in refusal("--runs", plain, plain)
    assert f"it has the samples of {early}" in refusal("--runs", early, late)
    assert "no other run" in refusal("--runs", f"--diff_base={early}", other, late)


def test_a_run_is_all_its_processes_and_ranks(save, tmp_path):
    for pid in 10, 20:
        save(process(pid, "f", run=pid, root=1), f"tree{pid}")
        save(process(pid + 1, "g", run=pid, parent_pid=pid, start=9), f"tree{pid}_{pid + 1}")
        for rank in 0, 1:
            facts = dict(run=f"{pid}{rank}", root=1, rank=rank, ranks=2)
            save(process(pid + rank, "f", **facts), f"job{pid}.rank-{rank}")
    for kind in "tree", "job":
        for names in [f"{kind}10", f"{kind}20"], sorted(tmp_path.glob(f"{kind}*")):
            header = report("--runs", *names, cwd=tmp_path)["header"]
            assert "Repeated: 2 runs of 1.60s to 1.60s, summed" in header


class Simulation:
    """Runs of 1000 samples in 200 functions, with half in the main one, and 15% noise."""

    ROWS = range(200)
    SAMPLE_FIELD = 2

    def __init__(self, together):
        self.together = together
        tail = [1 / row for row in self.ROWS[1:]]
        self.shares = [0.5] + [0.5 * weight / sum(tail) for weight in tail]
        # Coding each profile whole would take ten times as long as symprof does.
        whole = wire.Fields(named({f"main;f{row}": 1 for row in self.ROWS}).encode(compress=False))
        self.stacks = [sample[1] for sample in whole.messages(self.SAMPLE_FIELD)]
        del whole.repeated[self.SAMPLE_FIELD]
        self.tables = b"".join(wire.field(n, v) for n, each in whole.repeated.items() for v in each)

    @functools.cache
    def sample(self, row, count):
        values = wire.varint(count) + wire.varint(count * PERIOD)
        return wire.field(self.SAMPLE_FIELD, wire.message(self.stacks[row], values))

    def run(self, chance, growth):
        speeds = [max(chance.gauss(1, 0.15), 0) for _ in (range(1) if self.together else self.ROWS)]
        weights = [share * speed for share, speed in zip(self.shares, itertools.cycle(speeds))]
        weights[0] *= growth
        drawn = Counter(chance.choices(self.ROWS, weights, k=round(1000 * sum(weights))))
        return self.tables + b"".join(itertools.starmap(self.sample, drawn.items()))


@pytest.mark.parametrize("trials", [100, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("together", [True, False], ids=["whole_runs", "each_row"])
@pytest.mark.parametrize("growth, limit", [(1, 5), (1, 0), (1.6, 5)])
def test_rate_of_alarms(tmp_path, trials, together, growth, limit):
    simulation = Simulation(together)

    def is_alarmed(trial):
        chance = random.Random(trial)
        names = {side: [f"{side}.{number}" for number in range(5)] for side in ("old", "new")}
        # New files each time: a file system may wait for the disk when one is overwritten.
        with tempfile.TemporaryDirectory(dir=tmp_path) as folder:
            for side, factor in ("old", 1), ("new", growth):
                for name in names[side]:
                    Path(folder, name).write_bytes(simulation.run(chance, factor))
            arguments = [f"--fail-above={limit}", "--runs", "--diff_base=old.*", *names["new"]]
            result = symprof(*arguments, cwd=folder, check=False)
        assert result.returncode in (0, 3), result.stderr
        return result.returncode == 3

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        alarms = sum(pool.map(is_alarmed, range(trials, 2 * trials)))
    print(f"growth {growth}, --fail-above={limit}: {alarms} alarms in {trials}")
    assert alarms >= 0.9 * trials if growth > 1 else alarms <= 0.05 * trials
