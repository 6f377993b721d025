"""The thread registry under ThreadSanitizer."""

from pathlib import Path

from harness.thread_sanitizer import race


def test_every_thread_is_attached_and_detached_once():
    parts = ["threads/registry", "threads/record_memory", "base/address_space", "base/descriptors"]
    found = race(Path(__file__).parent / "programs/registry_races.c", parts)
    assert found["attached"] == found["detached"] > 1000
    assert found["missed"] == 0 and found["visits"] > 0
