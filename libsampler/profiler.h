/* Starts and stops the process's one profile. */
#ifndef SAMPLER_PROFILER_H
#define SAMPLER_PROFILER_H

#include "output/run.h"
#include "sampler.h"

/* Reads the settings and readies the process, once. Call it without the control lock. */
void profiler_prepare(void);

/* For profiles that a signal will start, where no thread can be created. */
void profiler_keep_watcher(void);

/* The rest need the control lock. `name` is what ProfilerGetCurrentState will show. Returns 0 or a
 * negative errno, with a message. */
int profiler_start(const struct place *place, const char *name,
                   const struct ProfilerOptions *options);
void profiler_flush(void);
void profiler_stop(void);
void profiler_get_state(struct ProfilerState *state);

/* Without the lock. False also in a child that was made behind the C library's back. */
bool profiler_is_running(void);

/* Gives the child of a fork a profile of its own. */
void profiler_after_fork(void);

#endif
