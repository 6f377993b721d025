/* Sorts out whose signal it is, and moves to the thread's own spare stack. The stack that the
 * signal came on may have room for little more than the kernel's frame. */
#include "sources/ticks/handler.h"

#include "base/process.h"
#include "base/valgrind.h"
#include "signals/host_signal.h"
#include "signals/own_expiries.h"
#include "sources/ticks/io_uring.h"
#include "sources/ticks/overtaking.h"
#include "sources/ticks/sample.h"
#include "sources/ticks/woken_wait.h"
#include "unwind/own_code.h"

enum { NOT_OURS = -1, RECORD_ALIGNMENT = 1024 };

_Static_assert(HANDLER_STACK_SIZE % RECORD_ALIGNMENT == 0 &&
                   offsetof(struct thread, return_slots) <= RECORD_ALIGNMENT,
               "a part's address gives that of its record");

static atomic_int expected_parts[] = {[FROM_PERF_EVENT] = NOT_OURS, [FROM_ITIMER] = NOT_OURS};

void handler_expect(enum tick_origin origin, enum thread_part part)
{
    expected_parts[origin] = (int)part;
}

/* A timer's signal carries the address of its ticker. */
static ALWAYS_INLINE struct thread *record_of_timer(const siginfo_t *info)
{
    return (struct thread *)((uintptr_t)info->si_value.sival_ptr & -(uintptr_t)RECORD_ALIGNMENT);
}

static ALWAYS_INLINE size_t part_of_timer(const siginfo_t *info)
{
    uintptr_t offset = (uintptr_t)info->si_value.sival_ptr % RECORD_ALIGNMENT;

    return (offset - offsetof(struct thread, parts)) / THREAD_PART_SIZE;
}

/* The part of the thread's record that the signal is for, or NOT_OURS. */
static ALWAYS_INLINE int part_for(const siginfo_t *info, enum tick_origin *origin)
{
    struct thread *thread = record_of_timer(info);
    int part;

    switch (info->si_code) {
    case SI_TIMER:
        *origin = FROM_TIMER;
        if (!thread || (thread != current_thread && !thread_holding(thread)))
            return NOT_OURS;
        return (int)part_of_timer(info);
    case POLL_IN:
        *origin = FROM_PERF_EVENT;
        part = expected_parts[FROM_PERF_EVENT];
        if (part == NOT_OURS || !current_thread)
            return part;
        return ((struct ticker *)thread_part(current_thread, part))->event_descriptor ==
                       info->si_fd + 1
                   ? part
                   : NOT_OURS;
    case SI_KERNEL:
        *origin = FROM_ITIMER;
        return expected_parts[FROM_ITIMER];
    default:
        return NOT_OURS;
    }
}

bool signal_is_ours(const siginfo_t *info)
{
    enum tick_origin origin;

    return part_for(info, &origin) != NOT_OURS;
}

/* A thread that a scan has registered learns of its record at its first tick. */
__attribute__((noinline)) static struct thread *find_record_by_tid(ucontext_t *context)
{
    struct thread *thread = thread_with_tid(sys_gettid(), NULL);

    /* A thread made by a bare clone may share another's TLS. */
    if (thread && !current_thread && thread->is_foreign) {
        current_thread = thread;
        /* The return from this signal installs it. */
        if (context->uc_stack.ss_size == 0)
            context->uc_stack = thread_alternate_stack(thread);
    }
    return thread;
}

static void silence_thread(struct thread *thread)
{
    bool is_claimed = thread_try_claim(thread);

    for (enum thread_part part = 0; part < TICKING_PARTS; part++) {
        if (!thread_is_attached(thread, part))
            continue;
        if (is_claimed)
            ticker_silence(thread_part(thread, part));
        else
            timer_disarm(thread_part(thread, part));
    }
    if (is_claimed)
        thread_release(thread);
}

/* The kernel would merge the host's signal into a tick that has come since this handler began. */
static void leave_pending(siginfo_t *info)
{
    siginfo_t next;
    bool has_next;

    if (current_thread && process_is_owner())
        silence_thread(current_thread);
    while ((has_next = sys_take_signal(signal_bit(info->si_signo), &next)) &&
           signal_is_ours(&next)) {
    }
    host_signal_resend(info, false);
    if (has_next)
        host_signal_resend(&next, false);
}

RARE_PATH static void give_to_host(siginfo_t *info, ucontext_t *context)
{
    if (!host_signal_forward(info, context))
        leave_pending(info);
}

static ALWAYS_INLINE void warm_up(const siginfo_t *info, const ucontext_t *context)
{
    const struct thread *thread =
        info->si_code == SI_TIMER ? record_of_timer(info) : current_thread;
    size_t part = info->si_code == SI_TIMER ? part_of_timer(info) : PART_CPU;
    uintptr_t pc = arch_context_pc(context);
    const size_t stack_in_use = 960, first_part = 128, first_frames = 192;

    __builtin_prefetch(thread);
    warm(&samplers[part < TICKING_PARTS ? part : PART_CPU],
         offsetof(struct sampler, recording.store.roots));
    rule_warm(&own_rules, pc);
    __builtin_prefetch((const void *)pc);
    WARM_CODE(sampler_sample_path);
    warm((const char *)thread - stack_in_use,
         stack_in_use + offsetof(struct thread, parts) + first_part);
    warm((const char *)thread + offsetof(struct thread, return_slots),
         sizeof thread->return_slots + first_frames);
}

/* A signal that finds SP outside the alternate stack starts at its top, over the frame of this one.
 * So a handler that can be interrupted either stays on that stack, or first shuts others out. */
RARE_PATH static void sample_where_nesting_is_safe(struct tick *tick)
{
    if (tick->context->uc_stack.ss_sp == thread_alternate_stack(tick->thread).ss_sp) {
        handle_tick(tick);
    } else {
        sys_sigmask(SIG_BLOCK, signal_bit(SIGPROF));
        arch_call_on_stack(tick, handle_tick, tick->thread);
    }
}

static ALWAYS_INLINE void sample(struct tick *tick, int part, bool can_nest, bool may_switch_stacks)
{
    if (!thread_try_claim(tick->thread))
        return;
    if (thread_is_attached(tick->thread, part)) {
        if (!may_switch_stacks)
            handle_tick(tick);
        else if (can_nest)
            sample_where_nesting_is_safe(tick);
        else
            arch_call_on_stack(tick, handle_tick, tick->thread);
    }
    thread_release(tick->thread);
}

RARE_PATH static bool notice_ring_wait(const struct tick *tick, struct ring_wait *wait)
{
    if (tick->ticker->counts_user_time || !find_ring_wait(tick->context, wait))
        return false;
    tick->thread->has_fragile_waits = true;
    if (wait->ring >= 0)
        return true;
    threads_assume_fragile_waits();
    if (tick->ticker->sampler)
        tick->ticker->sampler->recording.troubles.conditions |= LIVE_WAIT_CUT_SHORT;
    return false;
}

RARE_PATH static void mend_woken_wait(const struct tick *tick, ucontext_t *context)
{
    struct sampler *sampler = tick->ticker->sampler;

    if (!sampler || !sampler->ticks_wake_waiters)
        return;
    yield_to_overtaken_signal(context);
    if (!resume_woken_wait(context))
        sampler->recording.troubles.conditions |= LIVE_WAIT_WOKEN;
}

static ALWAYS_INLINE void dispatch(siginfo_t *info, ucontext_t *context, bool can_nest,
                                   bool may_switch_stacks)
{
    bool must_finish_wait = false;
    struct tick tick = {.thread = current_thread, .context = context};
    int part = part_for(info, &tick.origin);
    struct ring_wait wait;

    if (part == NOT_OURS) {
        give_to_host(info, context);
        return;
    }
    if (!tick.thread || (tick.origin == FROM_TIMER && tick.thread != record_of_timer(info)))
        tick.thread = find_record_by_tid(context);
    if (!tick.thread)
        return;
    tick.ticker = thread_part(tick.thread, part);
    if (tick.origin == FROM_TIMER) {
        /* Counted first, so that the time is kept even if the sample cannot be taken. */
        tick.ticker->expiries += 1 + (uint32_t)info->si_overrun;
        must_finish_wait = may_follow_ring_wait(context) && notice_ring_wait(&tick, &wait);
    }
    if (!interrupted_our_handler(context)) {
        sample(&tick, part, can_nest, may_switch_stacks);
        /* A tick that takes no sample can overtake the host's signal all the same. */
        if (!tick.is_located && tick.origin != FROM_PERF_EVENT && !tick.ticker->counts_user_time)
            tick.was_in_kernel = last_tick_was_in_kernel(tick.ticker);
    }
    if (must_finish_wait)
        finish_ring_wait(context, &wait);
    else if (tick.was_in_kernel)
        yield_to_overtaken_signal(context);
    else if (tick.ticker->counts_user_time)
        mend_woken_wait(&tick, context);
}

static ALWAYS_INLINE void handle(siginfo_t *info, ucontext_t *context, bool may_switch_stacks)
{
    bool can_nest = handler_can_nest();

    if (can_nest) {
        if (own_expiries_absorb(info, context))
            return;
        host_signal_begin_deferring();
    }
    warm_up(info, context);
    dispatch(info, context, can_nest, may_switch_stacks);
    if (can_nest)
        host_signal_end_deferring();
}

SAMPLE_PATH static void handle_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    handle(info, context, true);
}

/* valgrind would take a switch to a nearby stack for a huge frame, and mark all in between as
 * undefined or gone. */
static void handle_signal_under_valgrind(int number, siginfo_t *info, void *context)
{
    (void)number;
    if (own_expiries_absorb(info, context))
        return;
    if (!signal_is_ours(info)) {
        give_to_host(info, context);
        return;
    }
    valgrind_mute_thread(true);
    handle(info, context, false);
    valgrind_mute_thread(false);
}

signal_handler *sampling_handler(void)
{
    return runs_under_valgrind() ? handle_signal_under_valgrind : handle_signal;
}
