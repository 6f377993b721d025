/* A profile that is being taken: one source's store, and the file under it. It knows nothing of
 * what its counters measure. Call everything here with signals blocked. */
#ifndef SAMPLER_STORE_RECORDING_H
#define SAMPLER_STORE_RECORDING_H

#include "base/text.h"
#include "modules/table.h"
#include "store/gate.h"
#include "store/live_file.h"
#include "store/store.h"

/* Room in a path for what is added to the name that the user gave. */
enum { MAX_NAME_SUFFIX = 64 };

enum recording_state {
    RECORDING_ENDED,
    RECORDING_WITHOUT_STORE, /* yet: a descendant makes it on first need */
    RECORDING_WITH_STORE,
    RECORDING_OUT_OF_MEMORY,
};

struct store_limits {
    uint32_t bytes;
    uint32_t stores;    /* that are kept, the one in use included */
    uint32_t events;    /* that each keeps; 0 for no timeline */
    const char *folder; /* for the live files, if not beside the profile */
};

/* What has gone wrong. Anyone may set these; recording_refresh copies them to the header. */
struct recording_troubles {
    atomic_int rate_limit;
    atomic_int rate_errno;
    atomic_int timer_errno;
    atomic_int watcher_errno;
    atomic_uint conditions;
    atomic_uint unsaved_children;
};

struct recording {
    /* What every sample uses comes first. */
    gate users;
    _Atomic enum recording_state state;
    unsigned serial; /* changes with the store, and with it every offset */
    struct store store;

    struct live_header description; /* what a store's header starts as */
    struct store_limits limits;
    bool is_read_by_children; /* a fork's child keeps the mapping, and unmaps it itself */
    bool is_carried_over;     /* a full store stays until its source moves on */
    bool is_pinned;           /* a thread that was stopped may go on using the mapping */
    struct recording_troubles troubles;
    int64_t cpu_at_start;
    int64_t child_cpu_at_start;
    bool had_seccomp_filter;
    atomic_bool may_have_lost_folder;
    atomic_bool needs_room; /* set from inside, by whoever finds none */
    atomic_uint threads_named;
    _Atomic uint32_t stored_modules[MAX_MODULES / 32];

    /* What the store has been told of the process. */
    atomic_uint described_serial;
    atomic_uint title_hash, titles;
    _Atomic uint32_t title_ms; /* when the last title was stored */

    bool is_in_file;                      /* or else in anonymous memory */
    int file_errno;                       /* why it is not */
    struct live_header *abandoned_header; /* of a live file that could not grow */
    char base[PATH_MAX];                  /* descendants add _PID to this */
    char path[PATH_MAX];                  /* of the finished profile */
    struct live_file file;
};

/* Begins a recording whose `description`, `limits` and `base` are set. It has no store yet. */
void recording_begin(struct recording *recording);

/* Takes the readings from which the header's times are counted. */
void recording_start_clocks(struct recording *recording);

/* Adds _PID, or from the second attempt on _PID_ATTEMPT. */
void add_pid_suffix(struct text *path, uint32_t pid, unsigned attempt);

/* Sets `path` to the base with that suffix. */
void recording_name_by_pid(struct recording *recording, unsigned attempt);

/* Whether the host has added a seccomp filter since the start, which may kill it for a call that it
 * did not expect. */
static inline bool recording_is_newly_sandboxed(const struct recording *recording)
{
    return !recording->had_seccomp_filter && has_seccomp_filter();
}

/* Drops the store, and leaves its file as it is. */
void recording_end(struct recording *recording);

/* In the child of a fork: drops the parent's store, without unmapping it. */
void recording_forget(struct recording *recording);

/* The store may be used only between these. Entering fails if there is none. */
static inline bool recording_enter(struct recording *recording, enum patience patience)
{
    if (!gate_enter(&recording->users, patience))
        return false;
    if (__builtin_expect(recording->state == RECORDING_WITH_STORE, 1))
        return true;
    gate_leave(&recording->users);
    return false;
}

static inline void recording_leave(struct recording *recording)
{
    gate_leave(&recording->users);
}

/* Inside: the tally for a stack, or 0 if the caller is to leave, make room and try again. `mode` is
 * an enum live_mode, or a heap counter's. */
uint32_t recording_tally(struct recording *recording, live_frame *frames, size_t depth,
                         uint32_t context, uint32_t mode);

/* Inside: tells the store of one of own_modules, if there is room. */
bool recording_store_module(struct recording *recording, unsigned id);

/* From outside: the same, for a module that no stack may lead through. */
void recording_mention_module(struct recording *recording, unsigned id);

/* Inside: adds a fact of metadata.h, and returns whether there was room. */
bool recording_add_fact(struct recording *recording, const char *key, const char *const *parts);

/* Inside: brings the header up to date, so that a process that is killed leaves recent figures. */
void recording_update_header(struct recording *recording);

/* The rest are called from outside. This one does the same, if the store is free at once. */
void recording_refresh(struct recording *recording);

/* The cheapest part of that: the elapsed time, the process's own CPU time, and its title. */
void recording_refresh_times(struct recording *recording);

void recording_note_rate_limit(struct recording *recording, enum live_rate_limit limit, int error);
void recording_note_condition(struct recording *recording, enum live_condition condition);

/* Notes it if the process can no longer make files beside its own, and then returns false. */
bool recording_check_folder(struct recording *recording);

#endif
