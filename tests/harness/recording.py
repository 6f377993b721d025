"""A program to record, and ways to run and await it."""

import time

import pytest

from . import LIBRARY, SYMPROF, compile_source, run
from .paths import HEAP_LIBRARY, SANITIZED

# The library of a sanitized build cannot be preloaded into ordinary programs.
RECORD = [SYMPROF, "record", *[f"--library={LIBRARY}"] * SANITIZED]
RECORD_HEAP = [SYMPROF, "record", "--heap", *[f"--library={HEAP_LIBRARY}"] * SANITIZED]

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

HOARDER = r"""
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STEP(name) __attribute__((noipa)) void name(int count)

static void *volatile kept[1000], *volatile sink;
static int held;

STEP(keep) { while (count--) kept[held++] = malloc(BLOCK); }
STEP(keep_more) { while (count--) sink = malloc(BLOCK); }
STEP(churn) { while (count--) free(sink = malloc(BLOCK)); }
STEP(map) { sink = mmap(0, count * BLOCK, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
STEP(burn)
{
    for (clock_t end = clock() + count * 1000; clock() < end;)
        for (volatile int i = 0; i < 100000; i++);
}

/* Each pair of arguments is a step. Children take the steps up to "wait". */
int main(int argc, char **argv)
{
    int is_child = 0;

    for (int i = 1; i + 1 < argc; i += 2) {
        int count = atoi(argv[i + 1]);
        char byte;

        if (!strcmp(argv[i], "keep")) keep(count);
        if (!strcmp(argv[i], "keep_more")) keep_more(count);
        if (!strcmp(argv[i], "churn")) churn(count);
        if (!strcmp(argv[i], "map")) map(count);
        if (!strcmp(argv[i], "burn")) burn(count);
        if (!strcmp(argv[i], "free")) while (count--) free(kept[--held]);
        if (!strcmp(argv[i], "fork")) while (count-- && !(is_child = !fork()));
        if (!strcmp(argv[i], "wait")) { if (is_child) break; while (wait(0) > 0); }
        if (!strcmp(argv[i], "exec")) argv[i + 1] = argv[0], execv(argv[0], argv + i + 1);
        if (!strcmp(argv[i], "raise")) raise(count);
        if (!strcmp(argv[i], "say") && write(1, "\n", 1) < 0) return 1;
        if (!strcmp(argv[i], "read") && read(0, &byte, 1) < 0) return 1;
    }
}
"""
BLOCK = 1 << 20


def burner(*flags, name="burner"):
    return compile_source(BURNER, "burner.c", flags=["-O2", "-g", *flags], name=name)


def hoarder():
    return compile_source(HOARDER, "hoarder.c", flags=["-O2", "-g", f"-DBLOCK={BLOCK}"])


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
