/* What can be sampled in place of time. */
#ifndef SYMPROF_OUTSIDE_EVENT_KINDS_H
#define SYMPROF_OUTSIDE_EVENT_KINDS_H

#include <stdbool.h>
#include <stdint.h>

struct counted_event {
    const char *name, *alias; /* as perf has them; the name is that of the sample type */
    uint32_t type, config;
    bool is_in_kernel; /* it never happens in user code */
};

/* NULL if there is none of that name. */
const struct counted_event *find_counted_event(const char *name);

/* Such as "page-faults, cycles". */
const char *counted_event_names(void);

#endif
