#ifndef SAMPLER_PROCESS_PROC_STAT_H
#define SAMPLER_PROCESS_PROC_STAT_H

#include <stdbool.h>
#include <stdint.h>

struct proc_stat {
    char state;
    int parent_pid;
    int threads;
    uint64_t birth; /* in clock ticks since boot */
};

/* Reads /proc/PID/stat; pid 0 is this process. Zeros where that fails. */
struct proc_stat proc_stat_of(int pid);

#endif
