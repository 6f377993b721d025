"""Every view and filter on each of a heap profile's types, and the errors of estimates."""

import random
import re

import pytest

from harness import pprof, symprof
from harness.made_up_files import heap_process, process
from harness.made_up_heaps import KB, MB, add_blocks, chance, service, true_error, with_cpu
from harness.report_reading import PERIOD, notes, refusal, report, stacks, table_rows

FLAT = {
    "--inuse_space": {"keep": 600 * KB, "main": 100},
    "--inuse_objects": {"keep": 300, "main": 1},
    "--alloc_space": {"keep": 600 * KB, "churn": 576000, "load": 4 * MB, "main": 100},
    "--alloc_objects": {"keep": 300, "churn": 9000, "load": 4, "main": 1},
    "--peak": {"keep": 600 * KB, "churn": 640, "load": 4 * MB, "main": 100},
}
VIEWS = "text tree peek=keep callers=malloc traces tags dot flame json callgrind".split()
WORDS_OF_TIME = r"\b(CPU|cpu|Hz|faster|slower|speed|the time|[0-9.]+[mun]s)\b|Total samples"


def flat_of(*arguments):
    return {node["name"]: node["flat"] for node in report(*arguments)["nodes"] if node["flat"]}


@pytest.mark.parametrize("flag", FLAT)
def test_each_type_has_rows_only_for_its_own_samples(save, flag):
    for path in save(service()), save(with_cpu(service())):
        assert {node["name"] for node in report(flag, path)["nodes"]} == {*FLAT[flag], "handle"}
        assert flat_of(flag, path) == FLAT[flag]
        assert sum(stacks(flag, path).values()) == sum(FLAT[flag].values())


@pytest.mark.parametrize("view", VIEWS)
def test_no_view_of_a_heap_speaks_of_time(save, view):
    troubled = service(4096, end="open")
    add_blocks(troubled, "[lost: store full]", KB, 100, 100)
    add_blocks(troubled, "[truncated: too deep];f", KB, 100, 100)
    path, base = save(with_cpu(troubled)), save(with_cpu(service(4096, 100, run="ef56")))
    for arguments in [[]] + [[f"--diff_base={base}"]] * (view != "callgrind"):
        result = symprof(f"--{view}", *arguments, path)
        text = re.sub("(?s)<(script|style).*?</\\1>", "", result.stdout + result.stderr)
        assert not re.findall(WORDS_OF_TIME, text)
        assert "of the memory in use is under [lost: store full]" in text
        assert "wider --heap-sample" in text


def test_the_cpu_profile_of_a_combined_file_is_as_if_alone(save):
    heap = service(
        4096, resident=900 * MB, resident_peak=900 * MB, heap_missed=3, wall_ns=2 * 10**9
    )
    both = report("--cpu", save(with_cpu(heap)))
    alone = report(save(process(7, "spin", 500)))
    assert both["total"] == 500 * PERIOD
    assert {**both, "tags": None} == {**alone, "tags": None}


def test_a_missing_type_is_refused_with_those_there_are(save, sample):
    heap = save(service())
    assert "--peak: the profile has only samples/count, cpu/nanoseconds. symprof record --heap" in (
        refusal("--peak", sample)
    )
    assert "--leaks: the profile has only" in refusal("--leaks", sample)
    assert "inuse_space/bytes, peak_space/bytes" in refusal("--cpu", heap)
    assert "choose one" in refusal("--peak", "--alloc_space", heap, status=2)
    assert "choose one" in refusal("--peak", "--sample_index=0", heap, status=2)


def test_the_older_names_of_types(save):
    old = pprof.Profile([("objects", "count"), ("space", "bytes")], period_type=("space", "bytes"))
    old.period = 1
    path = save(old.add(["f"], 3, 300))
    assert flat_of("--inuse_objects", path) == {"f": 3}
    assert flat_of("--inuse_space", path) == {"f": 300}


def test_contention(save):
    def waits(delay):
        types = [("contentions", "count"), ("delay", "nanoseconds")]
        return save(pprof.Profile(types, period_type=types[0], period=1).add(["lock"], 5, delay))

    path = waits(3 * 10**9)
    assert flat_of("--contentions", path) == {"lock": 5}
    assert flat_of("--total_delay", path) == {"lock": 3 * 10**9}
    text = symprof(f"--diff_base={waits(10**9)}", path).stdout
    assert text.startswith("200% higher in delay") and not re.findall("CPU|slower", text)


def test_block_sizes_filter_and_read_as_sizes(save):
    path = save(service())
    assert flat_of("--alloc_space", "--tagfocus=bytes=1kb:4kb", path) == {"keep": 600 * KB}
    assert set(flat_of("--alloc_space", "--tagignore=bytes=1kb:", path)) == {"churn", "main"}
    assert re.search(r"\): 1MB\n.*\): 2kB\n", symprof("--tags", "--alloc_space", path).stdout)


def test_a_filtered_copy_keeps_every_type(save, tmp_path):
    path, copy = save(with_cpu(service(resident_peak=900 * MB))), tmp_path / "copy"
    symprof("--proto", "--ignore=load", "-o", copy, path)
    assert flat_of("--alloc_objects", copy) == {"keep": 300, "churn": 9000, "main": 1}
    assert flat_of("--cpu", copy) == {"spin": 500 * PERIOD}
    assert notes(copy) == []


def test_the_header_of_an_exact_profile(save):
    sizes = dict(resident=9 * MB, resident_anonymous=5 * MB, resident_peak=12 * MB)
    path = save(service(peak_ns=5 * 10**8, allocator="/lib/libjemalloc.so.2", **sizes))
    result = report(path)
    assert result["header"][-5:] == [
        "Duration: 1s, Total = 600.10kB",
        "Heap: 5.14MB allocated (9305 blocks), 4.59MB at the peak (after 500ms), "
        "600.10kB in use (301 blocks)",
        "Resident: 12MB at the peak, 9MB at the last reading (5MB anonymous)",
        "Sampling: exact, every block recorded",
        "Allocator: libjemalloc.so.2",
    ]
    assert (result["noise"], result["selected_error"]) == ("exact", 0)
    assert result["heap"].items() >= dict(interval=1, inuse_objects=301, **sizes).items()
    assert "±" not in symprof(path).stdout


@pytest.mark.parametrize("files", [1, 2])
def test_estimates_show_their_errors(save, files):
    paths = [save(service(8 * KB, pid=7 + number)) for number in range(files)]
    error = true_error(300 * files, 2 * KB, 8 * KB)
    nodes = {node["name"]: node for node in report(*paths)["nodes"]}
    assert nodes["keep"]["flat_error"] == pytest.approx(error, 1e-4)
    assert (nodes["main"]["flat_error"], nodes["main"]["cum_error"]) == (
        0,
        nodes["keep"]["flat_error"],
    )
    blocks = report("--inuse_objects", *paths)["selected_error"]
    assert blocks == pytest.approx(error / (2 * KB), abs=1)

    text = symprof("--unit=B", *paths).stdout
    assert table_rows(text, 7)[0][5:] == [f"±{nodes['keep']['flat_error']}B"] * 2 + ["keep"]
    assert "from a block in every 8kB or less" in text and "perhaps no change" not in text
    assert re.search(r"Total = [\d.]+MB ±[\d.]+kB", text)


def test_another_profilers_period_is_its_interval(save):
    go = add_blocks(heap_process(1), "main;keep", 2 * KB, 50, 50, interval=512 * KB)
    go.comments, go.period = [], 512 * KB
    for labels in {"bytes": 2 * KB}, {}:
        go.samples[0].labels = labels
        error = report(save(go))["selected_error"]
        assert error == pytest.approx(true_error(50, 2 * KB, 512 * KB), 1e-3)


def test_the_stated_error_covers_the_truth_19_times_in_20(save):
    dice, profile, truth = random.Random(1), heap_process(7, heap_interval=4 * KB), {}
    for row in range(400):
        size = dice.choice([300, 2 * KB, 6 * KB])
        recorded = sum(dice.random() < chance(size, 4 * KB) for _ in range(1000))
        add_blocks(profile, f"f{row}", size, recorded, recorded, interval=4 * KB)
        truth[f"f{row}"] = 1000 * size
    nodes = report(save(profile))["nodes"]
    covered = sum(abs(n["flat"] - truth[n["name"]]) <= n["flat_error"] for n in nodes)
    assert 367 <= covered <= 393
