/* The library's life in a process. It stays asleep, with no handler and no records, while nothing
 * could start a profile; its wrappers then only pass calls on. */
#ifndef SAMPLER_CONTROL_LIBRARY_H
#define SAMPLER_CONTROL_LIBRARY_H

#include "output/run.h"
#include "threads/thread.h"

/* Wakes the library if a profile may be started. Other libraries' constructors can run before ours
 * and start threads, so they come here too. Only the first call does anything. */
void library_init(void);

/* The first thing that a wrapper asks. In a child that _Fork or clone has made behind the C
 * library's back, it also drops what belongs to the parent. */
bool library_is_awake(void);

/* For a walk, which needs no more than the modules. */
void library_find_modules(void);

/* Wakes it, and reads the settings, once. Call it without the control lock. */
void library_prepare_to_profile(void);

/* The same, for a profile that a variable names. Returns false, with a message, if it has no place.
 */
bool library_prepare_for_variable(struct destination *destination,
                                  const struct profile_variable *variable);

/* Wakes it, and returns the calling thread's record. NULL without memory. */
struct thread *library_thread_self(void);

/* A wrapper calls this, for the trial that tells whether the host's calls reach the wrappers. */
void library_note_wrapper_reached(void);

/* libsampler_heap holds the whole library. If a plain libsampler is loaded beside it, that one
 * stays asleep, and passes calls of its API on. */
struct sampler_api {
    __typeof__(&ProfilerStartWithOptions) start;
    __typeof__(&ProfilerStop) stop;
    __typeof__(&ProfilerFlush) flush;
    __typeof__(&ProfilingIsEnabledForAllThreads) is_enabled;
    __typeof__(&ProfilerGetCurrentState) get_state;
    __typeof__(&ProfilerRegisterThread) register_thread;
    __typeof__(&ProfilerSetLabel) set_label;
    __typeof__(&ProfilerClearLabels) clear_labels;
};

/* Each copy may ask for the first, but only libsampler_heap itself can see the second. */
__attribute__((weak, visibility("default"))) extern const struct sampler_api sampler_heap_api;
__attribute__((weak)) HIDDEN void heap_note_deep_binding(void);

static inline bool library_has_heap(void)
{
    return heap_note_deep_binding != NULL;
}

/* NULL if this copy is the one in use. */
static inline const struct sampler_api *library_superseder(void)
{
    return library_has_heap() ? NULL : &sampler_heap_api;
}

/* For pthread_atfork. */
void library_after_fork_in_parent(void);
void library_after_fork_in_child(void);

#endif
