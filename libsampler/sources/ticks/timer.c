#include "sources/ticks/timer.h"

#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <sys/utsname.h>

/* The kernel's struct sigevent. */
struct sys_event {
    void *cookie;
    int signal;
    int notify;
    int tid;
    char unused[52];
};

enum { NOTIFY_THREAD_ID = 4 };

#define GVISOR_VERSION "#1 SMP Sun Jan 10 15:06:54 PST 2016"

/* It depends on CONFIG_POSIX_CPU_TIMERS_TASK_WORK, which no kernel that has it lets one turn off.
 */
enum timer_delivery timer_delivery(void)
{
    struct utsname system = {0};

    SYS(SYS_uname, &system);
    if (text_starts_with(system.version, GVISOR_VERSION))
        return DELIVERED_AT_ANY_TIME;

    const char *at = system.release;
    uint64_t major = text_take_number(&at, 10);
    at += *at == '.';
    return major * 1000 + text_take_number(&at, 10) < ARCH_FIRST_TIMER_TASK_WORK
               ? DELIVERED_AT_TICK
               : DELIVERED_IN_USER_MODE;
}

/* A thread of any length must get its share: the first expiry is at the first tick, or, for a
 * period of several ticks, at one of them chosen at random. */
static int64_t first_expiry_ns(const struct thread *thread, const struct ticker *ticker)
{
    const struct sampler *sampler = ticker->sampler;
    uint64_t random =
        hash_add(hash_add(0, (uint64_t)thread->tid), (uint64_t)ticker->ledger.seen_ns);
    int64_t delay_ns = (int64_t)((random >> 32) * (uint64_t)sampler->interval_ns >> 32);

    /* Odd: a timer that falls due exactly on a tick can fire at the next, which may be the
     * kernel's.
     */
    return delay_ns > sampler->tick_ns ? (delay_ns - sampler->tick_ns) | 1 : 1;
}

static long create_timer(const struct thread *thread, struct ticker *ticker, int64_t first_ns)
{
    struct sys_event event = {ticker, sampling_signal(), NOTIFY_THREAD_ID, thread->tid, {0}};
    const struct sys_time times[] = {sys_time_of(ticker->sampler->interval_ns),
                                     sys_time_of(first_ns)};
    enum cpu_clock kind = ticker->counts_user_time ? CPU_CLOCK_USER_TICKS : CPU_CLOCK_EXACT;
    long error = SYS(SYS_timer_create, thread_clock(thread->tid, kind), &event, &ticker->timer);

    ticker->has_timer = error == 0;
    return error ? error : SYS(SYS_timer_settime, ticker->timer, 0, times, NULL);
}

void timer_start(struct thread *thread, struct ticker *ticker)
{
    struct sampler *sampler = ticker->sampler;
    int64_t first_ns = first_expiry_ns(thread, ticker);

    ticker->counts_user_time = sampler->why_user_time || thread->has_fragile_waits;
    if (thread->has_fragile_waits)
        recording_note_condition(&sampler->recording, LIVE_USES_IO_URING);

    long error = create_timer(thread, ticker, first_ns);
    if (!error && !ticker->counts_user_time) {
        /* The handler counts every expiry as a whole interval. */
        ticker->ledger.seen_ns += first_ns - sampler->interval_ns;
        if (sampler->clock->owes_cpu_time)
            ticker->ledger.owed_ns += first_ns - sampler->interval_ns;
    } else if (error && (!thread->is_foreign || (error != -EINVAL && error != -ESRCH))) {
        sampler->recording.troubles.timer_errno = (int)-error;
        recording_refresh(&sampler->recording);
    }
}

void timer_stop(struct ticker *ticker)
{
    if (ticker->has_timer)
        SYS(SYS_timer_delete, ticker->timer);
    ticker->has_timer = false;
}

void timer_disarm(const struct ticker *ticker)
{
    const struct sys_time never[2] = {{0}};

    if (ticker->has_timer)
        SYS(SYS_timer_settime, ticker->timer, 0, never, NULL);
}

RARE_PATH struct tick_counts ticker_count_ticks(struct ticker *ticker, int tid)
{
    int64_t user_ns = sys_clock_ns(thread_clock(tid, CPU_CLOCK_USER_TICKS));
    int64_t system_ns = sys_clock_ns(thread_clock(tid, CPU_CLOCK_TICKS)) - user_ns;
    struct tick_counts counts = {user_ns - ticker->user_ticks_ns,
                                 system_ns - ticker->system_ticks_ns};

    if (user_ns < 0)
        return (struct tick_counts){0};
    ticker->user_ticks_ns = user_ns;
    ticker->system_ticks_ns = system_ns;
    return counts;
}

int64_t kernel_share_of(int64_t nanoseconds, struct tick_counts counts)
{
    enum { WHOLE = 4096 };

    if (counts.system_ns <= 0 || nanoseconds <= 0)
        return 0;
    if (counts.user_ns <= 0)
        return nanoseconds;
    return nanoseconds * (counts.system_ns * WHOLE / (counts.system_ns + counts.user_ns)) / WHOLE;
}
