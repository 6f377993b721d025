"""A program to record, and ways to run and await it."""

import time

import pytest

from . import LIBRARY, SYMPROF, compile_source, run
from .paths import SANITIZED

# The library of a sanitized build cannot be preloaded into ordinary programs.
RECORD = [SYMPROF, "record", *[f"--library={LIBRARY}"] * SANITIZED]

BURNER = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t signals;
static volatile unsigned sink;

static void count(int number) { signals += number > 0; }

static inline __attribute__((always_inline)) void spend(long ms, unsigned step)
{
    for (clock_t end = clock() + ms * 1000; clock() < end && !signals;)
        for (int i = 0; i < 100000; i++)
            sink += step;
}

__attribute__((noipa)) void burn(long ms) { spend(ms, 1); }
__attribute__((noipa)) void later(long ms) { spend(ms, 2); }

/* Each pair of arguments is a step. */
int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        int number = atoi(argv[i + 1]);

        if (!strcmp(argv[i], "burn")) burn(number);
        if (!strcmp(argv[i], "later")) later(number);
        if (!strcmp(argv[i], "sleep")) usleep(number * 1000);
        if (!strcmp(argv[i], "catch")) signal(number, count);
        if (!strcmp(argv[i], "ignore")) signal(number, SIG_IGN);
        if (!strcmp(argv[i], "raise")) raise(number);
        if (!strcmp(argv[i], "say")) printf("%s\n", argv[i + 1]), fflush(stdout);
        if (!strcmp(argv[i], "read")) getchar();
        if (!strcmp(argv[i], "exit")) return number;
    }
    return signals;
}
"""
FOREVER = 100_000


def burner(*flags, name="burner"):
    return compile_source(BURNER, "burner.c", flags=["-O2", "-g", *flags], name=name)


def record(*arguments, **options):
    return run(*RECORD, *arguments, **options)


def milliseconds(expected):
    """Allows for a few ticks at each end of the work."""
    return pytest.approx(expected * 1e6, rel=0.1, abs=30e6)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
