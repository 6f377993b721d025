"""Runs programs under the heap library, and sums up what they allocated."""

import ctypes.util
import math
from pathlib import Path

import pytest

from .paths import HEAP_LIBRARY
from .profiled import profiled, read, under

PROFILE = Path("h.heap.prof")
# The library that is preloaded after ours.
ALLOCATORS = {"glibc": None, "jemalloc": "jemalloc", "tcmalloc": "tcmalloc", "mimalloc": "mimalloc"}


def heap_settings(allocator="glibc", **settings):
    """`sample_bytes=1` stands for HEAP_PROFILE_SAMPLE_BYTES=1. Capitals are kept."""
    preload = [str(HEAP_LIBRARY)]
    if name := ALLOCATORS[allocator]:
        preload.append(ctypes.util.find_library(name) or pytest.skip(f"{name} is not installed"))
    named = {k if k.isupper() else f"HEAP_PROFILE_{k.upper()}": v for k, v in settings.items()}
    return {"LD_PRELOAD": " ".join(preload), "CPUPROFILE": None, "HEAPPROFILE": "h", **named}


def heap_profile(command, allocator="glibc", status=0, **settings):
    """The run's profile with names. The program must end with `status`, and without a complaint."""
    result = profiled(command, check=False, **heap_settings(allocator, **settings))
    assert (result.status, result.stderr) == (status, "")
    return read(PROFILE)


def figures(profile, *functions):
    """Blocks and bytes allocated, blocks and bytes in use, and bytes at the peak."""
    return tuple(profile.totals(under(*functions)).values())


def standard_error(blocks, size, interval):
    """Of the estimate of `blocks`, all of one size."""
    return math.sqrt(blocks * (1 / -math.expm1(-(size + 1) / interval) - 1))
