/* What the analyses of locks and stalls share. A "sample" in them is one of `whole`. */
#ifndef SYMPROF_ANALYSIS_WAIT_CONTEXT_H
#define SYMPROF_ANALYSIS_WAIT_CONTEXT_H

#include "analysis/tracks.h"
#include "analysis/wait_results.h"
#include "profile/wait_labels.h"

/* One wait of one thread, which did not run in between. */
struct unbroken_wait {
    const struct event *events; /* several if its labels changed, as when the lock changed hands */
    uint32_t event_count;
    uint32_t sample; /* of the longest event */
    int64_t start_ns, length_ns;
};

typedef ARRAY(struct unbroken_wait) unbroken_waits;

/* One thread's hold on one lock, at the times when others wanted it. */
struct holding {
    ARRAY(uint32_t) samples;
    ARRAY(const struct event *) events; /* by their start */
};

struct wait_context {
    const struct report *report;
    const struct report *whole; /* the same without its filters, but for --hide */
    struct wait_labels labels;
    struct tracks tracks; /* of the new side */

    const struct report_sample **selected; /* for each of the profile's samples: the report's */
    uint32_t *samples;           /* for each of the profile's samples: the whole's, or NO_ID */
    bool *is_own, *is_lock_code; /* for each frame of `whole` */
    const char **thread_names;   /* for each thread in `labels` that has samples */
    struct key_table holding_index;
    ARRAY(struct holding) holdings;

    struct report unfiltered;
    struct analysis_options unfiltered_options;
};

/* The context must stay where it is. */
void wait_context_init(struct wait_context *context, const struct report *report);
void wait_context_release(struct wait_context *context);

static inline uint32_t source_of(const struct wait_context *context, uint32_t sample)
{
    return context->whole->samples.items[sample].source;
}

static inline const struct wait_facts *facts_of(const struct wait_context *context, uint32_t sample)
{
    const struct profile *profile = context->report->profile;

    return &context->labels.sets[profile->samples.items[source_of(context, sample)].labels];
}

/* NULL if the filters reject it. */
static inline const struct report_sample *if_selected(const struct wait_context *context,
                                                      uint32_t sample)
{
    return context->selected[source_of(context, sample)];
}

static inline bool is_narrowed(const struct wait_context *context)
{
    return context->report->samples.count < context->whole->samples.count;
}

/* The holding that a sample waits for, or NO_ID. */
uint32_t find_holding(const struct wait_context *context, const struct wait_facts *waiter);

/* Replaces `waits` with the thread's, in order. */
void list_unbroken_waits(const struct wait_context *context, const struct thread_track *thread,
                         unbroken_waits *waits);

/* Replaces `frames` with the sample's own ones, or, if it has none, all but a lock's code. Returns
 * the name of the function that the innermost of them called, or "". */
typedef ARRAY(uint32_t) frame_list;
const char *list_own_frames(const struct wait_context *context, uint32_t sample,
                            frame_list *frames);

/* The caller frees `items`. */
call_path path_of_frames(const struct wait_context *context, const uint32_t *frames, size_t count);
call_path stack_of_source(const struct wait_context *context, uint32_t source);

#endif
