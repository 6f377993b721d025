#include "base/descriptors.h"

#include "base/sys.h"

#include <sched.h>
#include <stdatomic.h>

enum { JOB_STACK_SIZE = 6 * 1024 };

struct job {
    void (*function)(void *);
    void *argument;
};

static atomic_int table_users;

void descriptors_add_users(int change)
{
    table_users += change;
}

void descriptors_reset_after_fork(void)
{
    table_users = 0;
}

void descriptors_detach(void)
{
    enum { CLOSE_RANGE = 436, UNSHARE = 1 << 1 };

    SYS(CLOSE_RANGE, 0, ~0U, UNSHARE);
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
    _Alignas(16) char stack[JOB_STACK_SIZE];
    atomic_int is_running = 1;
    signal_bits mask = sys_sigmask(SIG_BLOCK, ~(signal_bits)0);
    bool has_started = arch_clone(THREAD_CLONE_FLAGS, stack + sizeof stack, &is_running,
                                  run_detached, job, NULL) > 0;

    while (has_started && is_running)
        sys_futex_wait(&is_running, 1, NULL);
    sys_sigmask(SIG_SETMASK, mask);
    return has_started;
}

void run_with_private_descriptors(void (*job)(void *), void *argument)
{
    if (table_users <= 1 || !may_hand_over() || !run_in_new_thread(&(struct job){job, argument}))
        job(argument);
}
