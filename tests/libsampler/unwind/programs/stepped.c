/* Stops at every instruction of a workload, and compares each walker with the true call chain,
 * which it knows by watching calls and returns. */
#include "litter.h"
#include "methods.h"
#include "places.h"
#include "stacks.h"
#include "stepping.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static workload *work;
static bool has_libunwind, asks_libunwind, chooses_libunwind, is_in_handler, is_stepping, litters;
static volatile bool is_done;
static struct stack known, found;

/* The callers, outermost first, each with its SP where we saw it make the call. */
static struct {
    live_frame frame;
    uintptr_t sp;
} callers[TRACE_LEAF_FRAMES];
static size_t caller_count;

/* The frames that were there before the first step come from a walk. Those that return while we
 * step are confirmed by that, and all are by libunwind. */
static void adopt_callers(const ucontext_t *context)
{
    stack_take(&found, walk_by_cfi, context);
    if (!stack_is_whole(&found))
        count("start cut short");
    while (found.depth > 1)
        callers[caller_count++].frame = found.frames[--found.depth];
}

static void follow_calls(const ucontext_t *context)
{
    uintptr_t pc = arch_context_pc(context), sp = arch_context_register(context, ARCH_SP);
    uintptr_t return_address = stepping_call_made(context);

    /* Calls that returned while the code ran freely. */
    while (callers[caller_count - 1].sp && callers[caller_count - 1].sp < sp)
        caller_count--;
    if (return_address) {
        litter_collect(return_address);
        callers[caller_count].frame = return_address | LIVE_RETURN_ADDRESS;
        callers[caller_count++].sp = sp + ARCH_CALL_PUSHES * sizeof sp;
    } else if (callers[caller_count - 1].frame == (pc | LIVE_RETURN_ADDRESS) &&
               sp >= callers[caller_count - 1].sp) {
        caller_count--;
    }
    known.frames[0] = pc;
    for (known.depth = 1; known.depth <= caller_count; known.depth++)
        known.frames[known.depth] = callers[caller_count - known.depth].frame;
}

/* Whether the code that we have stepped into, as opposed to what lies under it, can be unwound. */
static bool has_unwind_data(void)
{
    struct stack entered = known;

    for (entered.depth = 1; callers[caller_count - entered.depth].sp;)
        entered.depth++;
    return stack_has_unwind_data(&entered);
}

/* Some of the C library's assembly has wrong unwind data, which misleads every walker. */
static bool misleads_libunwind(const ucontext_t *context)
{
    static struct stack second_opinion;

    if (!has_libunwind || !is_in_runtime(arch_context_pc(context)))
        return false;
    stack_take(&second_opinion, ask_libunwind, context);
    return !stacks_are_equal(&second_opinion, &known);
}

static void check_cfi(const ucontext_t *context)
{
    stack_take(&found, walk_by_cfi, context);
    if (!stack_is_part_of(&found, &known))
        count_mismatch("false caller", &found, &known);
    else if (!stack_marks_its_gaps(&found, &known))
        count_mismatch("unmarked gap", &found, &known);
    else if (!stacks_are_equal(&found, &known))
        count(stack_is_whole(&found) ? "marked gap" : "truncated");

    if (stacks_are_equal(&found, &known))
        count("cfi right");
    else if (has_unwind_data())
        count_mismatch(misleads_libunwind(context) ? "data wrong" : "cfi wrong", &found, &known);
    else if (stack_is_part_of(&found, &known))
        count_mismatch("guess partial", &found, &known);
    else
        count_mismatch("guess wrong", &found, &known);
}

/* A second signal, on top of the trap's: its walk must cross into the very same instruction. */
static void on_nested_signal(int number, siginfo_t *info, void *context)
{
    static struct stack nested;

    (void)number;
    (void)info;
    stack_take(&nested, walk_by_cfi, context);
    if (stack_ends_with(&nested, &found))
        count("nested right");
    else
        count_mismatch("nested wrong", &nested, &found);
}

#define CHECK_OTHER(name, walk_by, context) \
    check_other(walk_by, context, name " right", name " skips", name " partial", name " wrong")

static void check_other(walker *walk_by, const ucontext_t *context, const char *right,
                        const char *skips, const char *partial, const char *wrong)
{
    stack_take(&found, walk_by, context);
    if (stacks_are_equal(&found, &known))
        count(right);
    else if (!stack_is_part_of(&found, &known))
        count_mismatch(wrong, &found, &known);
    else
        count(stack_is_whole(&found) ? skips : partial);
}

static void check_all(const ucontext_t *context)
{
    count_point(arch_context_pc(context));
    check_cfi(context);
    SYS(SYS_tkill, sys_gettid(), SIGPROF);
    CHECK_OTHER("fp", walk_by_frame_pointers, context);
    if (asks_libunwind)
        CHECK_OTHER("libunwind", ask_libunwind, context);
    if (chooses_libunwind)
        CHECK_OTHER("libunwind or cfi", ask_libunwind_or_cfi, context);
    if (stepping_at_system_call(context))
        CHECK_OTHER("blocked", walk_as_blocked, context);
}

static void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    stepping_arrive(context);
    if (!is_stepping)
        adopt_callers(context);
    is_stepping = true;
    do {
        /* In a handler we go on through its trampoline, whose system call ends the stepping. */
        if (is_done && !is_in_handler) {
            stepping_release(context);
            return;
        }
        follow_calls(context);
        if (litters)
            litter_below(arch_context_register(context, ARCH_SP));
        check_all(context);
    } while (stepping_advance(context));
}

static void step_through_work(void)
{
    static _Alignas(16) char handler_stack[1 << 18];

    if (litters)
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    TRAP();
    work();
    is_done = true;
}

void step_through(workload *chosen, const char *place, bool can_ask_libunwind)
{
    has_libunwind = can_ask_libunwind;
    /* Not always, since inside dlopen it can deadlock. */
    asks_libunwind = has_libunwind && getenv("ASK_LIBUNWIND");
    chooses_libunwind = getenv("CHOOSE_LIBUNWIND");
    is_in_handler = strcmp(place, "handler") == 0 || strcmp(place, "altstack") == 0;
    litters = getenv("LITTER");
    work = chosen;
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = on_trap,
                                  .sa_flags = SA_SIGINFO | (litters ? SA_ONSTACK : 0)},
              NULL);
    sigaction(SIGPROF,
              &(struct sigaction){.sa_sigaction = on_nested_signal, .sa_flags = SA_SIGINFO}, NULL);
    run_in(place, step_through_work);
}
