#ifndef SPIN_H
#define SPIN_H

#include <time.h>

/* Burns 0.3 s of the calling thread's CPU time, nearly all in its own code. */
__attribute__((noinline)) static void spin(void)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 200000; i = i + 1) {
        }
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000LL + (now.tv_nsec - start.tv_nsec) / 1000000 < 300);
}

#endif
