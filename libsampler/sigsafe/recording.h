/* A profile that is being taken: its settings, its store and its files. */
#ifndef SAMPLER_SIGSAFE_RECORDING_H
#define SAMPLER_SIGSAFE_RECORDING_H

#include "sigsafe/store.h"
#include "sigsafe/trace.h"

#include <limits.h>

enum store_state { STORE_UNOPENED, STORE_OPENING, STORE_OPEN, STORE_FAILED };

enum { BALANCE_POOLS = 64, MAX_NAME_SUFFIX = 64 };

struct recording {
    /* What every sample reads comes first, next to the store's own fields. */
    int (*filter)(void *argument);
    void *filter_argument;
    int64_t period_ns;   /* that was asked for */
    int64_t tick_ns;     /* of the kernel */
    int64_t interval_ns; /* of each thread's timer */
    enum live_clock clock;
    enum live_unwinder unwinder;
    _Atomic int64_t charged_ns; /* with what the filter rejected */
    atomic_uint samples;
    _Atomic enum store_state state;
    unsigned serial;
    struct store store;

    /* Time that ended threads leave to the next one with the same start routine. */
    _Atomic int64_t pools[BALANCE_POOLS];
    atomic_uint threads_named;
    atomic_int rate_limit;
    atomic_int rate_errno;
    atomic_int timer_errno;
    atomic_bool perf_is_refused;
    bool had_seccomp_filter;
    int64_t cpu_at_start;
    int64_t child_cpu_at_start;

    struct live_header description; /* what the store's header starts as */
    uint32_t capacity;
    int live_errno;      /* why the store is not in a file */
    char base[PATH_MAX]; /* descendants add _PID to this */
    char path[PATH_MAX];
    char live_path[PATH_MAX]; /* empty if there is no live file */
};

/* The time that a thread's first sample stands for. */
static inline int64_t recording_nominal_ns(const struct recording *recording)
{
    return recording->period_ns > recording->tick_ns ? recording->period_ns : recording->tick_ns;
}

/* Notes the clocks' readings, and who this process is. */
void recording_begin(struct recording *recording);

/* Open the store in two steps, each of which returns 0 or a negative errno. The second takes the
 * result of the first, and uses anonymous memory if there is no live file. */
int recording_create_live_file(struct recording *recording);
int recording_finish_opening(struct recording *recording, int file_error);

/* A descendant's store is made on first need, under a name that no file has. */
bool recording_open_as_descendant(struct recording *recording);

static inline bool recording_is_open(struct recording *recording)
{
    return recording->state == STORE_OPEN || recording_open_as_descendant(recording);
}

/* Brings the header up to date, so that a process that is killed leaves recent figures. */
void recording_refresh(struct recording *recording);

void recording_note_rate_limit(struct recording *recording, enum live_rate_limit limit, int error);

/* The tally for a stack; the store must be open. */
struct live_tally *recording_tally(struct recording *recording, live_frame *frames, size_t depth,
                                   uint32_t context, enum live_mode mode);

/* Charges time that no sample stands for. */
void recording_add_unsampled(struct recording *recording, uint32_t context, int64_t nanoseconds);

#endif
