/* control/ is settings, start and stop, the API and the constructor. profiler.c, toggle.c and
 * lock.c are signal-safe, since CPUPROFILESIGNAL starts and stops profiles in its handler.
 *
 * A profile is a source, its recording and its file. All of these need the control lock, except
 * where noted. */
#ifndef SAMPLER_CONTROL_PROFILER_H
#define SAMPLER_CONTROL_PROFILER_H

#include "control/settings.h"
#include "output/destination.h"
#include "sampler.h"

/* The main one is that of CPUPROFILE and the API. WALLPROFILE and HEAPPROFILE run the others beside
 * it. */
enum profile_role {
    MAIN_PROFILE,
    WALL_PROFILE,
    HEAP_PROFILE,
    PROFILE_ROLES,
    TIME_ROLES = HEAP_PROFILE
};

/* Call it once, without the lock, before any start. `settings` must last. */
void profiler_configure(const struct settings *settings);

/* Likewise, for a source that only some forms of the library have. */
void profiler_add_source(enum profile_role role, const struct source *source);

/* `name` is what ProfilerGetCurrentState will show. Returns 0 or a negative errno, with a message.
 */
int profiler_start(enum profile_role role, const struct destination *destination, const char *name,
                   const struct ProfilerOptions *options);
void profiler_flush(enum profile_role role);
void profiler_stop(enum profile_role role);
void profiler_get_state(enum profile_role role, struct ProfilerState *state);

/* Without the lock. False also in a child that was made behind the C library's back. */
bool profiler_is_running(enum profile_role role);
bool profiler_any_is_running(void);
bool profiler_measures_time(void);

/* Also true while one is being stopped and written. */
bool profiler_is_busy(void);

/* For _exit. Under a new seccomp filter, the samples are left in the live files. */
void profiler_stop_at_bare_exit(void);

/* The process is about to exec or to become a daemon; or that has failed. */
void profiler_leave(enum live_end end);
void profiler_return(void);

/* The process is about to give up its right to make files, or its view of them. */
void profiler_secure_files(void);

/* Without the lock: the process has forked, and this is the parent. */
void profiler_note_child(void);

/* In a child, with no other thread using the library: drops the parent's profiles. */
void profiler_forget(void);

/* Gives the child of a fork profiles of its own, in place of those that it dropped. */
void profiler_restart_in_child(void);

#endif
