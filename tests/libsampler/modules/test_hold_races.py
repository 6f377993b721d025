"""The holds on modules, and the rules that name modules, under ThreadSanitizer."""

from pathlib import Path

from harness.thread_sanitizer import race


def test_no_walk_reads_a_module_that_is_being_unloaded_or_added():
    parts = [
        "modules/table",
        "unwind/rules",
        "unwind/blanket_data",
        "unwind/claims",
        "dwarf/eh_frame",
        "dwarf/cfi",
    ]
    found = race(Path(__file__).parent / "programs/hold_races.c", parts)
    assert min(found["granted"], found["refused"], found["rules"]) > 0
    assert found["left"] == 0
