/* The threads of the process. Call everything here with signals blocked, except where noted. */
#ifndef SAMPLER_THREADS_REGISTRY_H
#define SAMPLER_THREADS_REGISTRY_H

#include "threads/thread.h"

enum { MAX_THREADS = 1 << 15 };

/* A source, as the registry sees it. Its functions get a claimed thread, which need not be the
 * caller. */
struct thread_client {
    enum thread_part part;
    void (*attach)(struct thread *thread);
    void (*detach)(struct thread *thread);
};

/* Attaches every thread, present and future, until threads_detach_all. */
void threads_attach_all(const struct thread_client *client);
void threads_detach_all(const struct thread_client *client);

/* Detaches a thread from all clients, or attaches it to them again. */
void thread_set_sampled(struct thread *thread, bool is_sampled);

/* Takes a free record, for thread_publish or thread_unreserve. `stack_size` is that of the thread's
 * own stack, or 0. NULL without memory. These two need no signals blocked. */
struct thread *thread_reserve(size_t stack_size);
void thread_unreserve(struct thread *thread);

/* How often a thread has had to do without a record. */
unsigned threads_refused(void);

/* Sets has_fragile_waits in every thread, present and future. */
void threads_assume_fragile_waits(void);

/* Makes the record that of thread `tid`, and attaches it to the clients. */
void thread_publish(struct thread *thread, int tid);

/* Detaches the thread and frees its record, if that is still the record of `tid`. */
void thread_retire(struct thread *thread, int tid);

/* Leaves only the calling thread, and no clients. */
void threads_reset_after_fork(void);

/* The rest only look, and are safe anywhere. What they find may change at once, unless the thread
 * is claimed and then found to be attached. None touches a record. */

struct thread_cursor {
    unsigned next_slot;
    int tid;
};

/* Steps through the published records, from a zeroed cursor; NULL at the end. */
struct thread *threads_next(struct thread_cursor *cursor);

/* Another record than `except` for the thread, or NULL. */
struct thread *thread_with_tid(int tid, const struct thread *except);

/* The tids that the first thread had before the last few forks, which made this process of it.
 * `number` counts from the latest. 0 after the last, and for any other thread. */
int earlier_tid(const struct thread *thread, unsigned number);
bool is_earlier_tid(int tid);

/* The record, in use or not, that `address` points into; or NULL. */
struct thread *thread_holding(const void *address);

#endif
