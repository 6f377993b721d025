#include "sources/wall/readiness.h"

enum {
    /* Delay that no visit happened to meet is forgotten, or it would be charged to a later phase.
     */
    REMEMBERED_PERIODS = 16,
    /* Visits that find a thread running are samples, so their sum strays from its CPU time. */
    CHANCE_PERIODS = 4,
    STARVED_FOR_NS = 2000000000,
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t period_of(struct thread *thread)
{
    return wall_thread_of(thread)->ticker.sampler->period_ns;
}

bool readiness_check(struct thread *thread, struct wall_round *round)
{
    struct readiness *readiness = &wall_thread_of(thread)->readiness;
    int64_t delay_ns = task_run_delay_ns(folder_of(thread).path);
    int64_t new_ns = delay_ns - readiness->delay_ns, period_ns = period_of(thread);

    if (delay_ns < 0)
        return false;
    if (new_ns >= period_ns)
        round->starved_until_ns = round->now_ns + STARVED_FOR_NS;
    readiness->delay_ns = delay_ns;
    readiness->untaken_ns = least(readiness->untaken_ns + new_ns,
                                  round->since_last_ns + REMEMBERED_PERIODS * period_ns);
    return true;
}

/* Two accounts must agree: the time that was taken for running exceeds the CPU time, and the kernel
 * has counted a delay. The first alone can be chance, or a hypervisor's theft. */
int64_t readiness_take(struct thread *thread, struct wall_round *round, int64_t elapsed_ns,
                       int64_t cpu_ns, bool has_run)
{
    struct wall_thread *own = wall_thread_of(thread);
    int64_t period_ns = period_of(thread), ready_ns = elapsed_ns;
    int64_t margin_ns = least(period_ns, elapsed_ns) / 2;

    if (has_run) {
        ready_ns = own->visits.running_ns + elapsed_ns - cpu_ns;
        if (ready_ns <= margin_ns)
            return 0;
        ready_ns = readiness_check(thread, round) ? least(ready_ns, own->readiness.untaken_ns)
                                                  : ready_ns - CHANCE_PERIODS * period_ns;
    }
    if (ready_ns <= margin_ns)
        return 0;
    /* A visit is a sample of one state, unless it comes late and stands for several. */
    if (elapsed_ns < 2 * period_ns || ready_ns > elapsed_ns - margin_ns)
        ready_ns = elapsed_ns;
    own->readiness.untaken_ns -= ready_ns;
    round->starved_until_ns = round->now_ns + STARVED_FOR_NS;
    return ready_ns;
}
