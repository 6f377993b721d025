#include "clock/thread_timer.h"

#include "sigsafe/hash.h"
#include "sigsafe/host_signal.h"

#include <errno.h>

/* The kernel's struct sigevent. */
struct sys_event {
    void *cookie;
    int signal;
    int notify;
    int tid;
    char unused[52];
};

enum { NOTIFY_THREAD_ID = 4 };

/* A thread of any length must get its share: the first expiry is at the first tick, or, for a
 * period of several ticks, at one of them chosen at random. */
static int64_t first_expiry_ns(const struct sampled_thread *thread)
{
    const struct recording *recording = thread->sampling.recording;
    uint64_t random =
        hash_add(hash_add(0, (uint64_t)thread->is.tid), (uint64_t)thread->sampling.ledger.seen_ns);
    int64_t delay_ns = (int64_t)((random >> 32) * (uint64_t)recording->interval_ns >> 32);

    return delay_ns > recording->tick_ns ? delay_ns - recording->tick_ns : 1;
}

void thread_timer_start(struct sampled_thread *thread)
{
    struct thread_sampling *sampling = &thread->sampling;
    struct recording *recording = sampling->recording;
    struct sys_event event = {thread, signal_roles.sampling, NOTIFY_THREAD_ID, thread->is.tid, {0}};
    int64_t first_ns = first_expiry_ns(thread);
    const struct sys_time times[] = {sys_time_of(recording->interval_ns), sys_time_of(first_ns)};
    long error = SYS(SYS_timer_create, thread_clock(thread->is.tid, CPU_CLOCK_EXACT), &event,
                     &sampling->timer);

    sampling->has_timer = error == 0;
    if (!error)
        error = SYS(SYS_timer_settime, sampling->timer, 0, times, NULL);
    if (!error) {
        /* The handler counts every expiry as a whole interval. */
        sampling->ledger.seen_ns += first_ns - recording->interval_ns;
        if (recording->clock != LIVE_CLOCK_WALL)
            sampling->ledger.owed_ns += first_ns - recording->interval_ns;
    } else if (!thread->is.is_foreign || (error != -EINVAL && error != -ESRCH)) {
        recording->timer_errno = (int)-error;
        recording_refresh(recording);
    }
}
