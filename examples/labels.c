/* Two threads serve two kinds of request with the same code. Labels tell their costs apart.
 *
 *     cc -O2 -g -pthread -o labels labels.c $(pkg-config --cflags --libs libsampler)
 *     env CPUPROFILE=out.prof ./labels
 *     symprof --tags out.prof
 *     symprof --tagfocus=request=search out.prof
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* pthread_setname_np */
#endif
#include <err.h>
#include <pthread.h>
#include <sampler.h>
#include <stdio.h>

#include "primes.h"

enum { WORKERS = 2, ROUNDS = 10 };

static int serve(const char *kind, int size)
{
    ProfilerSetLabel("request", kind);
    int answer = count_primes(size);
    ProfilerSetLabel("request", NULL);
    return answer;
}

static void *work(void *name)
{
    pthread_setname_np(pthread_self(), name); /* becomes the label "thread" */
    int total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        total += serve("lookup", 150000 + round);
        total += serve("search", 400000 + round);
    }
    printf("%s: %d\n", (char *)name, total);
    return NULL;
}

int main(void)
{
    char *names[WORKERS] = {"worker-1", "worker-2"};
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, work, names[i]) != 0)
            errx(1, "cannot create a thread");
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return 0;
}
