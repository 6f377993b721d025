/* sources/ is what makes a sample, and what it weighs. All of it is signal-safe.
 *
 * A source has a recording of its own, and its own part of each thread's record, so any of them can
 * run together. Nothing outside a source asks how it works. */
#ifndef SAMPLER_SOURCES_SOURCE_H
#define SAMPLER_SOURCES_SOURCE_H

#include "store/recording.h"
#include "threads/registry.h"
#include "unwind/walk_libunwind.h"

enum clock_choice { CHOOSE_AUTO, CHOOSE_THREAD, CHOOSE_ITIMER, CHOOSE_PERF, CHOOSE_USER };

struct source_settings {
    unsigned frequency;
    enum clock_choice clock;
    enum live_unwinder unwinder;
    const struct libunwind *libunwind;
    int (*filter)(void *argument);
    void *filter_argument;
};

/* Its functions are called under the control lock, but for attach and detach, which a thread also
 * calls for itself as it starts and ends. A profile goes through these steps, and in the
 * child of a fork again from the second:
 *
 *   describe, recording_begin, start, attach each thread ... detach each thread, stop */
struct source {
    struct recording *recording;
    /* Takes the settings, and fills in the columns and the clock of the recording's description. */
    void (*describe)(const struct source_settings *settings);
    void (*start)(void);
    struct thread_client threads; /* zeros if it needs no part of them */
    void (*stop)(void);
    /* Around an exec, for what the whole process shares and a new program would inherit. */
    void (*set_suspended)(bool is_suspended);
    unsigned (*sample_count)(void); /* may be NULL */
    /* May be NULL. In a child, with no other thread, just before the parent's store is dropped. */
    void (*note_fork)(void);
};

#endif
