/* Interrupts a workload that runs at full speed. Every stack must end in the frames that were there
 * when it began, and be the one that libunwind finds. */
#include "methods.h"
#include "places.h"
#include "stacks.h"

#include <assert.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

static workload *work;
static bool has_libunwind;
static volatile long points_left = 4000;
static struct stack root_end, found, second_opinion;

/* Set anew after each point, and for longer while the workload gets no time to move on. */
static void set_timer(uintptr_t pc)
{
    static uintptr_t last_pc;
    static long delay_us;

    delay_us = pc == last_pc ? delay_us + 20 : 20 + delay_us * 7 / 8 % 1000 - points_left % 20;
    last_pc = pc;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = delay_us}, NULL);
}

/* libunwind gives up at a caller without unwind data, as in the 32-bit vDSO of most kernels. */
static bool agrees_as_far_as_the_data_goes(void)
{
    struct stack known = second_opinion;

    if (stack_is_whole(&known))
        return false;
    known.depth--;
    return !stack_has_unwind_data(&known) &&
           memcmp(known.frames, found.frames, known.depth * sizeof(live_frame)) == 0;
}

static void check(const ucontext_t *context)
{
    stack_take(&found, walk_by_cfi, context);

    bool is_rooted = stack_ends_with(&found, &root_end);
    if (!stack_has_unwind_data(&(struct stack){1, {found.frames[0]}})) {
        count(is_rooted ? "guess rooted" : "guess partial");
        return;
    }
    if (has_libunwind)
        stack_take(&second_opinion, ask_libunwind, context);

    bool is_confirmed = !has_libunwind || stacks_are_equal(&second_opinion, &found) ||
                        agrees_as_far_as_the_data_goes();
    if (is_rooted && is_confirmed)
        count("cfi right");
    else if (has_libunwind && is_in_runtime(arch_context_pc(context)) &&
             !stack_ends_with(&second_opinion, &root_end))
        count_mismatch("data wrong", &found, &second_opinion);
    else
        count_mismatch("cfi wrong", &found, has_libunwind ? &second_opinion : &root_end);
}

static void on_timer(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    count_point(arch_context_pc(context));
    check(context);
    if (--points_left > 0)
        set_timer(arch_context_pc(context));
}

static enum walk_end walk_from_caller(struct walk *walk, const ucontext_t *context)
{
    (void)context;
    return walk_from_here(walk);
}

static void interrupt_work(void)
{
    live_frame caller = arch_code_address((uintptr_t)__builtin_return_address(0));
    sigset_t none;

    stack_take(&root_end, walk_from_caller, NULL);
    assert(stack_is_whole(&root_end));
    while ((root_end.frames[0] & LIVE_ADDRESS_MASK) != caller) {
        assert(root_end.depth > 1);
        memmove(root_end.frames, root_end.frames + 1, --root_end.depth * sizeof(live_frame));
    }
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    work(); /* binds its symbols, which libunwind cannot follow on AArch64 */
    set_timer(0);
    while (points_left > 0)
        work();
}

void interrupt_by_timer(workload *chosen, const char *place, bool can_ask_libunwind)
{
#ifdef __ARM_FEATURE_PAC_DEFAULT
    can_ask_libunwind = false; /* version 1.6 cannot follow signed return addresses */
#endif
    has_libunwind = can_ask_libunwind;
    work = chosen;
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO}, NULL);
    run_in(place, interrupt_work);
}
