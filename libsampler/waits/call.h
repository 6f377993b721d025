/* waits/ says what a blocked thread waits for, and who holds it. It needs no wrapper: the kernel
 * shows the thread's system call, and a lock's own memory shows its holder. All of it is
 * signal-safe, and works on any process whose files and memory the caller may read.
 *
 * This is what /proc tells of the thread. `task` is always its folder, /proc/PID/task/TID. */
#ifndef SAMPLER_WAITS_CALL_H
#define SAMPLER_WAITS_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_SYSTEM_CALL = -1 };

struct blocked_call {
    long number; /* NO_SYSTEM_CALL in a page fault, or if the kernel does not show it */
    uintptr_t arguments[6];
    uintptr_t sp, pc; /* 0 if the kernel does not show them */
};

/* True if it has a core or is waiting for one. Otherwise it fills in `call`. */
bool task_is_running(const char *task, struct blocked_call *call);

/* The letter of its stat file, or 0. */
char task_state(const char *task);

/* How long it has waited for a core in all, apart from a wait that is still going on. Negative if
 * the kernel does not say. */
int64_t task_run_delay_ns(const char *task);

/* Reads the start of one of its files as a string. `name` begins with a slash. */
long task_read_file(const char *task, const char *name, char *content, size_t capacity);

#endif
