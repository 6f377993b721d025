"""What a report says about a heap profile, besides its figures."""

import pytest

from harness.made_up_files import heap_process
from harness.made_up_heaps import KB, MB, add_blocks, service
from harness.report_reading import notes


def holding(in_use, peak=None, size=MB, **facts):
    """Sizes are in MB."""
    for key in "resident", "resident_anonymous", "resident_peak", "profiler_memory":
        if key in facts:
            facts[key] *= MB
    blocks = [megabytes * MB // size for megabytes in (peak or in_use, in_use, peak or in_use)]
    return add_blocks(heap_process(7, **facts), "main;f", size, *blocks)


def test_an_ordinary_profile_has_no_notes(save):
    assert notes(save(holding(100, resident=120, resident_anonymous=110, resident_peak=120))) == []
    assert notes(save(holding(1, resident=12, resident_anonymous=3, resident_peak=12))) == []


@pytest.mark.parametrize(
    "profile, said, unsaid",
    [
        (dict(resident_anonymous=100), "300MB is code and mapped files", "--heap-mmap"),
        (dict(), "The extra 300MB did not come from malloc", "mapped files"),
        (dict(), "--heap-mmap or HEAP_PROFILE_MMAP=1", "PYTHONMALLOC"),
        (dict(heap_counts="blocks,mappings"), "thread stacks, static data", "--heap-mmap"),
        (dict(heap_counts="mappings"), "without HEAP_PROFILE_ONLY_MMAP", "--heap-mmap"),
        (dict(program="python3.11"), "PYTHONMALLOC=malloc", "--heap-mmap"),
        (dict(peak=390), "Up to 290MB was freed, but may be kept by the allocator", "mmap"),
        (dict(profiler_memory=200), "Up to 200MB is the profiler's own", "was freed"),
        (dict(shared_space=290 * MB), "About 290MB is blocks that forked processes", "malloc"),
        (dict(size=16), "About 100MB is the allocator's overhead", "was freed"),
    ],
)
def test_a_resident_size_far_above_the_heap(save, profile, said, unsaid):
    facts = {"resident": 400, "resident_anonymous": 400, "resident_peak": 400, **profile}
    (note,) = notes(save(holding(100, **facts)))
    assert note.startswith("At the last reading, 400MB was resident and the heap held 100MB.")
    assert said in note and unsaid not in note


def test_a_heap_far_above_the_resident_size(save):
    (note,) = notes("--peak", save(holding(900, resident=10, resident_peak=20)))
    assert note.startswith("At the peak, 20MB was resident and the heap held 900MB. Pages that")


def test_a_replaced_program_is_no_longer_resident(save):
    replaced = holding(90, resident=100, resident_peak=100, end="exec")
    assert notes(save(replaced), save(holding(50, resident=55, resident_peak=55, start=9))) == []


def test_a_gap_that_has_closed_by_the_end(save):
    (note,) = notes(save(holding(10, resident=12, resident_peak=500)))
    assert note.startswith("At the peak, 500MB was resident and the heap held 10MB.")


@pytest.mark.parametrize(
    "facts, said",
    [
        (dict(allocator_error="it is static; link"), "(app) are missing: it is static; link."),
        (dict(heap_missed=12), "too low: 12 of its sampled calls"),
        (dict(end="open", root=1), "in use when it was killed"),
        (dict(end="flushed", dump=3), "written while process 7 (app) was running"),
        (dict(unsaved_children=2), "Set HEAPPROFILE to a folder"),
    ],
)
def test_what_went_wrong(save, facts, said):
    (note,) = notes(save(service(**facts)))
    assert said in note


def test_little_in_use_points_to_the_other_types(save):
    path = save(holding(0, 50))
    (note,) = notes(path)
    assert "--peak shows what held 50MB" in note and "--alloc_space what allocated 50MB" in note
    assert notes("--peak", path) == notes("--alloc_space", path) == []


def test_churn_does_not_belittle_a_heap_whose_peak_is_unknown(save):
    profile = holding(70, 2000)
    profile.sample_types = profile.sample_types[:4]
    profile.samples[0].values.pop()
    assert notes(save(profile)) == []


@pytest.mark.parametrize("interval, remedy", [(1, "--heap-mmap"), (MB, "--heap-sample=1")])
def test_no_allocations(save, interval, remedy):
    (note,) = notes(save(heap_process(7, heap_interval=interval)))
    assert note.startswith("The profile has no allocations.") and remedy in note


def test_the_limits_of_a_peak(save):
    estimated, other = save(service(KB)), save(service(pid=8))
    assert ["a little too high" in note for note in notes("--peak", estimated)] == [True]
    assert "need not have come at the same moment" in notes("--peak", estimated, other)[0]
    assert notes("--alloc_space", estimated, other) == []


@pytest.mark.parametrize("flag", ["--inuse_space", "--inuse_objects"])
def test_an_estimate_warns_of_what_it_may_have_missed(save, flag):
    profile = add_blocks(heap_process(7, heap_interval=MB), "early", KB, 9, 9)
    assert "less than 3MB may be missing altogether" in notes(flag, save(profile))[0]
