/* What /proc says of another process. */
#ifndef SYMPROF_OUTSIDE_PROC_FILES_H
#define SYMPROF_OUTSIDE_PROC_FILES_H

#include <stdbool.h>
#include <stdint.h>

#include "util/descendants.h"

/* Reads a small file of one thread, as a string. It is empty after a failure, which sets errno. */
bool read_task_file(pid_t pid, pid_t tid, const char *name, char *text, size_t capacity);

/* Interned. */
const char *read_thread_name(pid_t pid, pid_t tid);

/* The caller frees the items. */
pid_list list_threads(pid_t pid);

/* Whether any of its threads has yet to end. */
bool is_alive(pid_t pid);

/* A first thread that has ended shows no memory or files, though the others may run on. */
pid_t live_thread_of(pid_t pid);

/* Each is -1 where it is not known. */
struct task_status {
    int64_t pid;                  /* of the process that the thread belongs to */
    int64_t inner_pid, inner_tid; /* as they are known in its own namespace */
    int64_t real_uid, uid;        /* the second is the effective one */
    int64_t seccomp;              /* 0 if there is no filter */
    int64_t mapped_kb;            /* not known of a kernel thread */
};

struct task_status read_task_status(pid_t tid);

/* Since the thread began, as the scheduler counts them. */
struct thread_times {
    int64_t cpu_ns;
    int64_t ready_ns; /* waiting for a core */
};

bool read_thread_times(pid_t pid, pid_t tid, struct thread_times *times);

/* Of all threads that it has had; -1 once it is gone. */
int64_t read_process_cpu_ns(pid_t pid);

/* Of the descendants that it has waited for; 0 once it is gone. */
int64_t read_children_cpu_ns(pid_t pid);

/* The number in a file of /proc/sys/kernel, or `otherwise`. */
long read_kernel_setting(const char *name, long otherwise);

/* Reads the memory of a process without stopping it. Sets errno. */
bool read_process_memory(pid_t pid, void *copy, uint64_t address, size_t size);

/* A range of addresses, as in /proc/PID/maps. */
struct mapped_range {
    uint64_t start, end, offset, device, inode;
    const char *path; /* lasts only for the call that it is given to */
    bool is_code;
};

/* Sets errno if it fails. */
bool visit_mapped_ranges(pid_t pid, void (*visit)(const struct mapped_range *, void *),
                         void *argument);

#endif
