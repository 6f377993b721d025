/* libsampler: an in-process sampling profiler.
 *
 * Every function may be called from any thread. All but the label functions are those of
 * gperftools' CPU profiler, with the same structs and return values. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zero the whole struct before setting its fields. */
struct ProfilerOptions {
    /* If set, called for each sample, inside the signal handler of the sampled thread; it must be
     * async-signal-safe. The sample is kept if it returns nonzero. */
    int (*filter_in_thread)(void *arg);
    void *filter_in_thread_arg;
};

struct ProfilerState {
    int enabled;
    time_t start_time;
    char profile_name[1024]; /* as given to ProfilerStart, cut to fit */
    int samples_gathered;
};

/* Starts sampling every thread into the file `fname`. Returns 1, or 0 if a profile is already
 * running (it carries on) or the file cannot be created (errno says why). */
int ProfilerStart(const char *fname);

/* The same, with options, which are copied and may be NULL. */
int ProfilerStartWithOptions(const char *fname, const struct ProfilerOptions *options);

/* Stops sampling and writes the profile; a normal exit does so too. A later start counts from
 * zero. Does nothing if no profile is running. */
void ProfilerStop(void);

/* Writes a complete profile of the samples so far, and keeps sampling. */
void ProfilerFlush(void);

/* Returns 1 while a profile is running, and otherwise 0. */
int ProfilingIsEnabledForAllThreads(void);

/* Fills `state`; with zeros if no profile is running. */
void ProfilerGetCurrentState(struct ProfilerState *state);

/* Threads are found without this call. It makes the caller known at once, which helps only where
 * the library was loaded by dlopen. */
void ProfilerRegisterThread(void);

/* Stores the stack of the signal context `uc` (the caller's own, if NULL) in `result`, innermost
 * first: the interrupted PC, then return addresses. Leaves out the first `skip_count`, and returns
 * how many it stored. Async-signal-safe; needs no running profile. */
int ProfilerGetStackTrace(void **result, int max_depth, int skip_count, const void *uc);

/* These do nothing, as in gperftools. */
void ProfilerEnable(void);
void ProfilerDisable(void);

#define PROFILER_MAX_LABELS 8
#define PROFILER_MAX_LABEL_KEY 31
#define PROFILER_MAX_LABEL_VALUE 95

/* Tags the calling thread's samples with the pprof label `key`=`value` until the key is set again;
 * a NULL or empty value removes it. Both strings are copied, and new threads start with no labels.
 * Takes no lock, and works whether or not a profile is running.
 *
 * Returns 1, or 0 with errno set and the labels unchanged: EINVAL for an empty key or one of the
 * library's own (pid, tid, thread, mode, state), ENAMETOOLONG for a string longer than its limit
 * in bytes, ENOSPC if the thread has PROFILER_MAX_LABELS other keys, or ENOMEM. */
int ProfilerSetLabel(const char *key, const char *value);

/* Removes all of the calling thread's labels. */
void ProfilerClearLabels(void);

#ifdef __cplusplus
}
#endif

#endif
