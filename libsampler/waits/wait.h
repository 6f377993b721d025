/* What one blocked thread is waiting for. */
#ifndef SAMPLER_WAITS_WAIT_H
#define SAMPLER_WAITS_WAIT_H

#include "base/reader.h"
#include "format/wait_kind.h"
#include "modules/table.h"
#include "waits/call.h"

enum futex_type {
    FUTEX_OF_NOTHING, /* the wait is for no futex */
    FUTEX_UNKNOWN,
    /* The rest show their holder. */
    FUTEX_OF_MUTEX,
    FUTEX_OF_READERS, /* the word of an rwlock on which its readers wait */
    FUTEX_OF_WRITERS,
    FUTEX_WITH_TID,  /* of a robust or priority-inheriting mutex */
    FUTEX_OF_THREAD, /* which is being joined */
};

struct futex {
    uintptr_t word;
    uint16_t module; /* whose data it is in; or LIVE_NO_MODULE */
    uint8_t type;    /* enum futex_type */
    bool is_private; /* to its process */
};

struct wait {
    struct futex futex;
    int holder; /* a tid, or 0 if it is not sure */
    int cycle;  /* the lowest tid of the deadlock that it is in, or 0; the caller finds that out */
    uint8_t kind;        /* enum wait_kind */
    bool has_time_limit; /* these are for a futex only */
    bool holder_is_gone; /* the process has no such thread; the caller finds that out too */
};

struct waiter {
    const char *task;
    struct blocked_call call;
    const live_frame *frames; /* its stack */
    size_t depth;
    struct module_table *modules; /* that the frames refer to */
    struct memory_source *memory;
};

/* The holder is sure only if the thread has not run since `call` was read. The kind is
 * WAITS_FOR_CPU if it turns out to have been woken. */
struct wait wait_of(const struct waiter *waiter);

#endif
