/* A script's steps that use time. The argument is in milliseconds unless a comment says more. */
#ifndef SCRIPT_WORK_H
#define SCRIPT_WORK_H

#include <fcntl.h>

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

/* For arguments of the form FIRST:SECOND. */
static const char *second_part(const char *text)
{
    REQUIRE(strchr(text, ':') != NULL);
    return strchr(text, ':') + 1;
}

static NOINLINE void alpha(const char *ms)
{
    BURN_MS(number(ms));
}

static NOINLINE void beta(const char *ms)
{
    BURN_MS(number(ms));
}

static NOINLINE void delta(const char *ms)
{
    BURN_MS(number(ms));
}

static NOINLINE void in_kernel(const char *ms)
{
    static char buffer[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);

    FOR_CPU_MS (number(ms))
        REQUIRE(read(fd, buffer, sizeof buffer) == sizeof buffer);
    close(fd);
}

static NOINLINE void nap(const char *ms)
{
    expect(usleep(number(ms) * 1000) == 0, "a sleep ended early");
}

static NOINLINE void descend(long levels, const char *ms)
{
    if (levels > 1)
        descend(levels - 1, ms);
    else
        alpha(ms);
    KEEP_FRAME();
}

/* LEVELS:MS works in alpha, below that many frames of descend. */
static NOINLINE void deep(const char *argument)
{
    descend(number(argument), second_part(argument));
    KEEP_FRAME();
}

static NOINLINE void go_left(long levels, uint64_t path);
static NOINLINE void go_right(long levels, uint64_t path);

static inline __attribute__((always_inline)) void go_on(long levels, uint64_t path)
{
    if (levels > 0)
        (path >> levels % 64 & 1 ? go_left : go_right)(levels - 1, path);
    else
        SPIN(20000);
    KEEP_FRAME();
}

static void go_left(long levels, uint64_t path)
{
    go_on(levels, path);
}

static void go_right(long levels, uint64_t path)
{
    go_on(levels, path);
}

/* LEVELS:MS works at the ends of random paths, so it has up to 2^LEVELS distinct stacks. */
static NOINLINE void branches(const char *argument)
{
    static __thread uint64_t seed;

    FOR_CPU_MS (number(second_part(argument))) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        go_on(number(argument), seed ^ seed >> 32);
    }
}

#endif
