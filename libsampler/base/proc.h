/* Reads /proc. Everywhere, pid 0 is this process. */
#ifndef SAMPLER_BASE_PROC_H
#define SAMPLER_BASE_PROC_H

#include <stdbool.h>
#include <stdint.h>

struct proc_stat {
    char state;
    int parent_pid;
    int threads;
    int exit_status;       /* of a first thread that has ended, as wait would give it */
    uint64_t child_ticks;  /* the CPU time of the descendants that it has waited for */
    uint64_t birth;        /* in clock ticks since boot */
    uint64_t mapped_bytes; /* what RLIMIT_AS bounds */
    uint64_t stack_entry;  /* the first thread's SP when the program began */
};

/* Zeros where that fails. */
struct proc_stat proc_stat_of(int pid);

enum { PROC_PATH_SIZE = 48 };

/* These return `path`, holding /proc/PID or /proc/self/task/TID and then `rest`. */
const char *proc_path(char path[PROC_PATH_SIZE], int pid, const char *rest);
const char *proc_task_path(char path[PROC_PATH_SIZE], int tid, const char *rest);

/* What follows `name` at the start of a line of a status file, or "". */
const char *proc_status_field(const char *status, const char *name);

/* Shows `visit` each entry of the folder that is a number, until it returns true. */
bool proc_list_numbers(const char *folder, bool (*visit)(int number, void *argument),
                       void *argument);

#endif
