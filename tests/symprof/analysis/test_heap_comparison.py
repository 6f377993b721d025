"""Comparisons and gates on heap profiles."""

import math

import pytest

from harness import symprof
from harness.made_up_files import heap_process
from harness.made_up_heaps import KB, MB, add_blocks, service, true_error
from harness.report_reading import report, stacks


def gate(limit, base, *new):
    return symprof(f"--fail-above={limit}", f"--diff_base={base}", *new, check=False)


def test_exact_profiles_have_no_sampling_noise(save):
    old, new = save(service(), "old"), save(service(leaked=303, run="ef56"))
    result = report(f"--diff_base={old}", new)
    assert (result["noise"], result["selected"], result["selected_error"]) == ("exact", 6 * KB, 0)
    assert result["headline"] == "1% higher in inuse_space than old, by exact counts"
    assert [gate(limit, old, new).returncode for limit in (0.5, 2)] == [3, 0]
    assert gate(0.5, old, "--alloc_objects", new).returncode == 0


@pytest.mark.parametrize("leaked, verdict, status", [(330, "unclear", 0), (400, "more", 3)])
def test_estimates_are_judged_by_their_variance(save, leaked, verdict, status):
    old, new = save(service(MB)), save(service(MB, leaked, run="ef56"))
    result = report(f"--diff_base={old}", new)
    assert result["selected_error"] == pytest.approx(true_error(300 + leaked, 2 * KB, MB), 1e-4)
    assert (result["verdict"], gate(1, old, new).returncode) == (verdict, status)


def test_what_a_sampled_base_may_have_missed_is_no_growth(save):
    old = add_blocks(heap_process(7, heap_interval=MB), "big", 64 * MB, 1, 1, interval=MB)
    new = add_blocks(heap_process(8, run="ef56"), "big", 64 * MB, 1, 1)
    result = report(f"--diff_base={save(old)}", save(add_blocks(new, "small", KB, 100, 100)))
    assert result["verdict"] == "unclear" and not any(n["significant"] for n in result["nodes"])


@pytest.mark.parametrize("interval", [1, MB])
def test_snapshots_subtract_exactly(save, interval):
    early = save(service(interval, 300, end="open"), "early")
    late = save(service(interval, 290, wall_ns=2 * 10**9), "late")
    result = report(f"--diff_base={early}", late)
    assert (result["noise"], result["verdict"], result["selected_error"]) == ("none", "interval", 0)
    assert result["headline"].endswith("less than early, an earlier snapshot of the same run")
    assert ("were sampled" in result["notes"][-1]) == (interval > 1)
    assert "killed" not in str(result["notes"])
    assert "more than late, a later" in report(f"--diff_base={late}", early)["headline"]


def test_nothing_in_use_is_a_result_but_no_allocation_is_not(save):
    clean = save(add_blocks(heap_process(7), "f", KB, 10), "clean")
    leaky = save(add_blocks(heap_process(8, run="ef56"), "f", KB, 10, 2), "leaky")
    grown, fixed = gate(5, clean, leaky), gate(5, leaky, clean)
    assert grown.stdout.startswith("2kB more in inuse_space than clean, which has none")
    assert (grown.returncode, fixed.returncode) == (3, 0) and "from nothing" in grown.stderr
    assert fixed.stdout.startswith("100% lower in inuse_space")
    blind = gate(5, leaky, save(heap_process(9, run="0078")))
    assert blind.returncode not in (0, 3) and "has no allocations" in blind.stderr


def test_repeated_runs_are_judged_by_their_spread(save):
    old = [f"--diff_base={save(service(leaked=n, run=f'a{n}'))}" for n in (290, 300, 310)]
    new = [save(service(leaked=n, run=f"b{n}")) for n in (295, 305, 315)]
    result = report("--runs", *old, *new)
    assert (result["noise"], result["verdict"]) == ("runs", "unclear")
    assert result["selected"] == pytest.approx(10 * KB, abs=3)
    assert result["selected_error"] == pytest.approx(2.776 * 20 * KB * math.sqrt(2 / 3), 1e-3)


def test_drop_negative_leaves_out_the_stacks_that_shrank(save):
    old = save({"main;grows": 10, "main;shrinks": 50, "main;goes": 5})
    new = save({"main;grows": 30, "main;shrinks": 20, "main;comes": 7})
    assert stacks("--drop_negative", f"--base={old}", new) == {"main;grows": 20, "main;comes": 7}
    names = {node["name"] for node in report("--drop_negative", f"--base={old}", new)["nodes"]}
    assert names == {"main", "grows", "comes"}
    assert gate(1, old, "--drop_negative", save({"main;grows": 1})).returncode == 0
