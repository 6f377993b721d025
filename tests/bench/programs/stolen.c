/* Measures the time that interruptions take from a running thread, whatever profiler causes them.
 * It spins 64 distinct frames deep, reads the cycle counter and adds up the gaps. Gaps over 0.5 ms
 * are other processes' turns and are left out, and the figure is the lower quartile of 50 windows
 * of 20 ms, which keeps it steady on a noisy machine.
 *
 *   cc -O2 stolen.c -o stolen && ./stolen
 *
 * Cost of a sample = (stolen_us_per_s with the profiler - without it) / samples per second. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <x86intrin.h>

enum { WINDOWS = 50 };

static double now_us(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static double cycles_per_us(void)
{
    double start = now_us(), elapsed;
    uint64_t first = __rdtsc();
    while ((elapsed = now_us() - start) < 50000) {
    }
    return (__rdtsc() - first) / elapsed;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

__attribute__((noinline)) static void spin(void)
{
    const double rate = cycles_per_us();
    const uint64_t shortest = rate, longest = 500 * rate, window = 20000 * rate;
    double share[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
        uint64_t ran = 0, stolen = 0, last = __rdtsc();
        while (ran < window) {
            uint64_t now = __rdtsc(), gap = now - last;
            last = now;
            ran += gap > longest ? 0 : gap;
            stolen += gap > longest || gap <= shortest ? 0 : gap;
        }
        share[i] = (double)stolen / ran;
    }
    qsort(share, WINDOWS, sizeof *share, ascending);
    printf("stolen_us_per_s %.0f\n", share[WINDOWS / 4] * 1e6);
}

/* clang-format off */
#define FRAME(name, callee) \
    __attribute__((noinline)) static void name(void) { callee(); __asm__ volatile("# " #name); }
#define FRAMES4(p, callee) FRAME(p##3, callee) FRAME(p##2, p##3) FRAME(p##1, p##2) FRAME(p##0, p##1)
#define FRAMES16(p, callee) FRAMES4(p##d, callee) FRAMES4(p##c, p##d0) FRAMES4(p##b, p##c0) FRAMES4(p##a, p##b0)
FRAMES16(level4, spin)
FRAMES16(level3, level4a0)
FRAMES16(level2, level3a0)
FRAMES16(level1, level2a0)

int main(void)
{
    level1a0();
    return 0;
}
/* clang-format on */
