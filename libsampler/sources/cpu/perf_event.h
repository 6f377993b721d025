/* The system calls for a perf event that counts a thread's user time. */
#ifndef SAMPLER_SOURCES_CPU_PERF_EVENT_H
#define SAMPLER_SOURCES_CPU_PERF_EVENT_H

#include <stddef.h>
#include <stdint.h>

/* Opens a disabled event for a thread. Returns a descriptor or a negative errno. */
int perf_event_open_clock(int tid, int64_t period_ns);

/* Has the event signal its thread, and starts it. The page that is mapped keeps it alive without
 * its descriptor, until munmap, exec or exit. Returns 0 or a negative errno. */
int perf_event_connect(int fd, int tid, int signal, size_t page_size, void **page);

#endif
