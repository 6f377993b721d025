"""The control lock under ThreadSanitizer."""

from pathlib import Path

from harness.thread_sanitizer import race


def test_holders_exclude_each_other_and_every_request_is_served_once():
    found = race(Path(__file__).parent / "programs/lock_races.c", ["control/lock"])
    assert found == {"entries": 3 * 2000, "actions": 2 * 2000}
