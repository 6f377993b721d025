/* A script's steps that allocate. Each block has 100 bytes, and none is freed until `release`. */
#ifndef SCRIPT_HEAP_H
#define SCRIPT_HEAP_H

#include "script_work.h"

enum { HELD_BLOCK_SIZE = 100 };

static __thread void **last_held;

static inline __attribute__((always_inline)) void hold_one(void)
{
    void **block = malloc(HELD_BLOCK_SIZE);

    REQUIRE(block != NULL);
    *block = last_held;
    last_held = block;
}

/* COUNT blocks, from one place. */
static NOINLINE void hold(const char *count)
{
    for (long left = number(count); left > 0; left--)
        hold_one();
}

static NOINLINE void scatter_left(unsigned long path);
static NOINLINE void scatter_right(unsigned long path);

static inline __attribute__((always_inline)) void scatter_on(unsigned long path)
{
    if (path > 1)
        (path & 1 ? scatter_left : scatter_right)(path / 2);
    else
        hold_one();
    KEEP_FRAME();
}

static void scatter_left(unsigned long path)
{
    scatter_on(path);
}

static void scatter_right(unsigned long path)
{
    scatter_on(path);
}

/* COUNT blocks, each with a stack of its own. */
static NOINLINE void scatter(const char *count)
{
    for (long path = number(count); path > 0; path--)
        scatter_on(path);
}

static void release(const char *unused)
{
    (void)unused;
    while (last_held) {
        void **block = last_held;

        last_held = *block;
        free(block);
    }
}

/* COUNT blocks, each with a stack that the process has not had before, and each freed at once. */
static NOINLINE void churn(const char *count)
{
    static __thread unsigned long path;
    void **held = last_held;

    for (long left = number(count); left > 0; left--) {
        last_held = NULL;
        scatter_on(++path);
        release("");
    }
    last_held = held;
}

#endif
