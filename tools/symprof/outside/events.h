/* The perf events on the target's threads. Each thread has one for each processor, since only such
 * events pass on to the threads and processes that it starts. They go when symprof does. */
#ifndef SYMPROF_OUTSIDE_EVENTS_H
#define SYMPROF_OUTSIDE_EVENTS_H

#include "outside/options.h"
#include "outside/rings.h"
#include "util/error.h"
#include "util/key_table.h"

struct opened_event {
    int fd, cpu;
};

/* Starts zeroed, and then samples nothing. */
struct events {
    struct perf_event_attr attributes;
    struct rings rings;
    ARRAY(struct opened_event) opened;
    struct key_table ids; /* numbered as `opened` */
};

bool events_prepare(struct events *events, const struct outside_options *options, bool in_kernel,
                    struct error *error);

/* Samples the thread from now on, or from its next exec. Returns 0 or an errno. */
int events_open(struct events *events, pid_t tid, bool from_exec);

/* The processor of the event that has this id. */
int cpu_of_event(const struct events *events, uint64_t id);

void events_close(struct events *events);

#endif
