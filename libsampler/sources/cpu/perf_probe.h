#ifndef SAMPLER_SOURCES_CPU_PERF_PROBE_H
#define SAMPLER_SOURCES_CPU_PERF_PROBE_H

#include <stdbool.h>

/* A seccomp filter may answer perf_event_open by killing the caller, as systemd's do. This lets a
 * throwaway child find out. Call it with signals blocked. */
bool perf_is_survivable(void);

#endif
