#include "sigsafe/descriptors.h"

#include "sigsafe/host_signal.h"
#include "sigsafe/thread.h"

#include <sched.h>

enum { JOB_STACK_SIZE = 6 * 1024 };

struct job {
    void (*function)(void *);
    void *argument;
};

void descriptors_detach(void)
{
    enum { CLOSE_RANGE = 436, UNSHARE = 1 << 1 };

    SYS(CLOSE_RANGE, 0, ~0U, UNSHARE);
}

static bool has_other_threads(void)
{
    unsigned count = 0;

    for (unsigned i = 0; count < 2 && i < thread_slots_used; i++)
        count += thread_slots[i].tid != SLOT_FREE;
    return count > 1;
}

static bool is_real_time(long policy)
{
    policy &= ~SCHED_RESET_ON_FORK;
    return policy == SCHED_FIFO || policy == SCHED_RR;
}

/* A filter might kill the host for a clone that it did not expect, and a real-time thread counts on
 * not being made to wait for its equals. */
static bool may_hand_over(void)
{
    return !has_seccomp_filter() && !is_real_time(SYS(SYS_sched_getscheduler, 0));
}

static void run_detached(void *argument)
{
    const struct job *job = argument;

    descriptors_detach();
    job->function(job->argument);
}

__attribute__((noinline)) static bool run_in_new_thread(struct job *job)
{
    enum { FUTEX_WAIT = 0 };
    const long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                       CLONE_SYSVSEM | CLONE_CHILD_CLEARTID;
    _Alignas(16) char stack[JOB_STACK_SIZE];
    atomic_int is_running = 1;
    signal_bits mask = sys_sigmask(SIG_BLOCK, ~(signal_bits)0);
    bool has_started = arch_clone(flags, stack + sizeof stack, &is_running, run_detached, job) > 0;

    while (has_started && is_running)
        SYS(SYS_futex, &is_running, FUTEX_WAIT, 1);
    sys_sigmask(SIG_SETMASK, mask);
    return has_started;
}

void descriptors_run_apart(void (*job)(void *), void *argument)
{
    if (!has_other_threads() || !may_hand_over() ||
        !run_in_new_thread(&(struct job){job, argument}))
        job(argument);
}
