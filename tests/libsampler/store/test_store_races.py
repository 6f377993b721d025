"""The store under ThreadSanitizer, with writers that collide and a reader that never stops."""

from pathlib import Path

import pytest

from harness import thread_sanitizer

PROGRAMS = Path(__file__).parent / "programs"


def race(capacity, hashes):
    parts = ["store/store", "store/stacks", "format/*"]
    return thread_sanitizer.race(PROGRAMS / "store_races.c", parts, capacity, hashes)


@pytest.mark.parametrize("hashes", [2**32 - 1, 8], ids=["spread", "colliding"])
def test_every_sample_is_counted_once(hashes):
    found = race(4 << 20, hashes)
    assert found["kept"] == found["added"] > 0
    assert found["lost"] == 0
    assert found["stacks"] == 400


@pytest.mark.parametrize("capacity", [4096, 20000])
def test_a_full_store_counts_the_rest_as_lost(capacity):
    found = race(capacity, 8)
    assert found["kept"] + found["lost"] == found["added"]
    assert found["kept"] > 0 and found["lost"] > 0
    assert capacity - 256 < found["used"] <= capacity


def race_for_room(stores, events):
    parts = ["store/*", "format/*", "sources/charge", "threads/context", "dwarf/eh_frame"]
    parts += [f"base/{name}" for name in ("address_space", "descriptors", "process")]
    parts += [
        f"modules/{n}" for n in ("table", "own_modules", "elf_image", "loader", "code_copies")
    ]
    return thread_sanitizer.race(PROGRAMS / "room_races.c", parts, stores, events)


@pytest.mark.parametrize("events", [0, 1000])
@pytest.mark.parametrize("stores", [1, 1000], ids=["growing", "moving on"])
def test_a_store_that_moves_under_its_writers_loses_no_count(stores, events):
    found = race_for_room(stores, events)
    assert (found["events"] >= 1000) if events else (found["events"] == 0)
    assert found["kept"] + found["lost"] == found["added"] > 10000
    assert (found["parts"] > 2, found["lost"] > 0) == (stores > 1, stores == 1)


def test_every_sample_has_its_event_while_the_store_grows_and_moves_on():
    found = race_for_room(1000, 1 << 20)
    assert found["events"] == found["added"] == found["kept"]
