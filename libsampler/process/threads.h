/* The threads of the process. Call everything here with signals blocked, except where noted. */
#ifndef SAMPLER_PROCESS_THREADS_H
#define SAMPLER_PROCESS_THREADS_H

#include "sigsafe/thread.h"

/* What threads attach to; NULL while no profile is running. */
extern struct recording *_Atomic running_recording;

/* Takes a free record, for thread_publish or thread_unreserve. NULL without memory. Needs no
 * signals blocked. */
struct sampled_thread *thread_reserve(void);
void thread_unreserve(struct sampled_thread *thread);

/* Makes the record that of thread `tid`, and samples it if a profile is running. */
void thread_publish(struct sampled_thread *thread, int tid);

/* Stops sampling the thread and frees its record, if that is still the record of `tid`. */
void thread_retire(struct sampled_thread *thread, int tid);

/* Another record than `except` for the thread, or NULL. */
struct sampled_thread *thread_with_tid(int tid, const struct sampled_thread *except);

/* Waits until the caller owns the thread's sampling state. */
void thread_claim(struct sampled_thread *thread);

/* Calls `action` if a profile is running, which cannot stop meanwhile. Needs no signals blocked. */
void with_running_recording(void (*action)(struct recording *recording));

void threads_attach_all(struct recording *recording);
void threads_detach_all(void);

/* Leaves only the calling thread, detached. */
void threads_reset_after_fork(void);

#endif
