"""Every program in tests/hosts is unharmed by the heap library, and keeps its CPU profile."""

from pathlib import Path

import pytest

from harness import pprof
from harness.heap_runs import DEFAULT_ALONE, EXACT_BESIDE_CPU, HEAP_OUTPUT, fact_values, figures
from harness.hosts import HOSTS, check_host, command_for
from harness.paths import HEAP_LIBRARY
from harness.profiled import in_module, profiled, program, read, script, under, unharmed

PROGRAMS = Path(__file__).parent / "programs"


def check_heap_profile(name):
    profile = read(HEAP_OUTPUT)
    assert not any(map(pprof.marked("[lost"), profile.samples))
    assert not any(map(in_module("libsampler"), profile.samples))
    assert not fact_values("heap_missed")
    assert bool(fact_values("allocator_error")) == (name == "malloc_reentry")  # it has its own
    for sample in profile.samples:
        assert min(sample.values) >= 0


@pytest.mark.parametrize("name", HOSTS)
def test_every_block_beside_cpu_time(name):
    check_host(name, **EXACT_BESIDE_CPU, HEAP_PROFILE_MMAP=1)
    check_heap_profile(name)


@pytest.mark.parametrize("name", HOSTS)
def test_default_alone(name):
    unharmed(command_for(name), **DEFAULT_ALONE)
    check_heap_profile(name)


@pytest.mark.parametrize(
    "call", "newlocale setlocale setenv atexit atfork dlopen dlsym getattr tzset".split()
)
def test_the_first_allocation_may_come_under_a_lock_of_the_c_library(call):
    early = program(PROGRAMS / "first_allocation.c", "-shared", "-fPIC")
    settings = {**EXACT_BESIDE_CPU, "LD_PRELOAD": f"{HEAP_LIBRARY} {early}", "FIRST_CALL": call}
    assert profiled(script("hold=5 fork hold=5 end"), timeout=10, **settings).stderr == ""
    assert figures(read(HEAP_OUTPUT), under("hold")) == (10, 1000, 10, 1000)
