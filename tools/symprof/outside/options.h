/* outside/ profiles a process that the library is not in. The kernel copies the registers and the
 * stack at each sample, and the library's walker reads the copies here. */
#ifndef SYMPROF_OUTSIDE_OPTIONS_H
#define SYMPROF_OUTSIDE_OPTIONS_H

#include <stddef.h>

#include "outside/event_kinds.h"

/* The most that the kernel copies. */
enum { LARGEST_STACK_COPY = 64 * 1024 };

struct outside_options {
    const struct counted_event *event; /* NULL for time */
    long frequency;
    size_t stack_copy;      /* in bytes; 0 for as much as the buffers allow */
    size_t timeline_events; /* 0 for no timeline */
    bool wall;
    bool kernel; /* keep the kernel's functions */
};

#endif
