"""The store under ThreadSanitizer, with writers that collide and a reader that never stops."""

import platform

import pytest

from harness import BUILD, ROOT, compile_program, run

SOURCES = [
    "tests/libsampler/store/programs/store_races.c",
    "libsampler/sigsafe/store.c",
    *sorted(ROOT.glob("libsampler/arch/*.c")),
    *sorted(ROOT.glob("libsampler/format/*.c")),
]


def race(capacity, hashes):
    flags = ["-O1", "-g", "-fsanitize=thread", "-include", BUILD / "config.h"]
    program = compile_program(*SOURCES, flags=[*flags, f"-I{ROOT}/libsampler"], compiler="clang")
    # Older sanitizers cannot cope with the address randomization of newer kernels.
    fixed = ["setarch", platform.machine(), "--addr-no-randomize"]
    prefix = fixed if run(*fixed, "true", check=False).returncode == 0 else []
    result = run(*prefix, program, capacity, hashes)
    assert result.stderr == ""
    return {name: int(value) for name, value in map(str.split, result.stdout.splitlines())}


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
