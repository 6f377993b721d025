#include "sources/ticks/sample.h"

#include "modules/coarse_clock.h"
#include "sources/charge.h"
#include "unwind/own_code.h"
#include "unwind/walk_steps.h"

#include <errno.h>

enum {
    NAME_CHECK_SAMPLES = 64,
    CLOCK_SAMPLES = 64,
    REFRESH_SAMPLES = 256,
    PERIOD_NS_PER_FRAME = 128, /* keeps walking to a twentieth of the time or so */
    PERIOD_NS_PER_EFFORT = 256,
    EFFORT_MEMORY = 32, /* walks */
};

RARE_PATH static int64_t own_cpu_ns(void)
{
    return sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

SAMPLE_PATH int64_t tick_elapsed_cpu_ns(struct tick *tick)
{
    struct ticker *ticker = tick->ticker;
    int64_t elapsed_ns = tick->origin == FROM_TIMER && !ticker->counts_user_time
                             ? ticker->expiries * ticker->sampler->interval_ns
                             : own_cpu_ns() - ticker->ledger.seen_ns;

    ticker->expiries = 0;
    ticker->ledger.seen_ns += elapsed_ns;
    return elapsed_ns;
}

/* False only if the signal interrupted user code, which saves asking the kernel. */
static bool may_be_in_kernel(const ucontext_t *context)
{
    uintptr_t pc = arch_context_pc(context);
    unsigned checked_module = LIVE_NO_MODULE;

    if (arch_shows_kernel_entry(context))
        return true;
    if (!may_be_code(pc) ||
        !(rule_find(own_code(), pc, false, &checked_module).flags & RULE_READABLE))
        return false;
    return page_of(pc - ARCH_SYSCALL_SIZE) != page_of(pc + ARCH_SYSCALL_SIZE - 1) ||
           arch_is_system_call((const uint8_t *)pc - ARCH_SYSCALL_SIZE) ||
           arch_is_system_call((const uint8_t *)pc); /* which is to be restarted */
}

RARE_PATH bool last_tick_was_in_kernel(struct ticker *ticker)
{
    struct tick_counts counts = ticker_count_ticks(ticker, 0);

    return counts.system_ns > (ARCH_SCREENS_KERNEL ? 0 : counts.user_ns);
}

SAMPLE_PATH struct tick_place tick_locate(struct tick *tick)
{
    struct tick_place place = {.mode = LIVE_MODE_USER};

    tick->is_located = true;
    if (tick->ticker->counts_user_time) {
        place.unsignalled = ticker_count_ticks(tick->ticker, 0);
    } else if (may_be_in_kernel(tick->context)) {
        tick->was_in_kernel = last_tick_was_in_kernel(tick->ticker);
        if (tick->was_in_kernel)
            place.mode = LIVE_MODE_KERNEL;
    }
    return place;
}

/* The filter and libunwind are the only code here that could change errno. */
__attribute__((noinline)) static bool passes_filter(const struct sampler *sampler)
{
    int saved_errno = errno;
    bool passes = sampler->filter(sampler->filter_argument) != 0;

    errno = saved_errno;
    return passes;
}

__attribute__((noinline)) static enum walk_end
walk_keeping_errno(struct walk *walk, const struct sampler *sampler, const ucontext_t *context)
{
    int saved_errno = errno;
    enum walk_end end = walk_by_libunwind_or_cfi(walk, sampler->libunwind, context);

    errno = saved_errno;
    return end;
}

/* A tick that is pending together with one of the host's signals arrives at the first instruction
 * of that signal's handler, but belongs to the code that both interrupted. */
RARE_PATH static const ucontext_t *context_under_handler(const ucontext_t *context)
{
    struct sys_sigaction action = {0};

    sys_sigaction((int)arch_context_register(context, ARCH_HANDLER_NUMBER), NULL, &action);
    return action.handler == arch_context_pc(context)
               ? (const ucontext_t *)arch_context_register(context, ARCH_HANDLER_CONTEXT)
               : context;
}

static bool may_enter_handler(const ucontext_t *context)
{
    return arch_context_register(context, ARCH_HANDLER_CONTEXT) ==
           arch_context_register(context, ARCH_SP) + ARCH_HANDLER_CONTEXT_OFFSET;
}

/* Or the walks of a very deep stack could leave the host no time to run. */
RARE_PATH static void slow_down(struct ticker *ticker, uint32_t wanted_gap_ns, int64_t gap_ns)
{
    ticker->signals_to_skip = wanted_gap_ns / (uint32_t)gap_ns;
    if (ticker->signals_to_skip)
        recording_note_rate_limit(&ticker->sampler->recording, LIVE_RATE_DEEP_STACKS, 0);
}

static void walk_stack(const struct tick *tick, int64_t gap_ns)
{
    const struct sampler *sampler = tick->ticker->sampler;
    struct thread *thread = tick->thread;
    struct walk walk;
    enum walk_end end;

    walk_begin(&walk, own_code(), reader_of_own_thread(&thread->stack), thread->frames,
               TRACE_WALK_LIMIT);
    walk.slots = thread->return_slots;
    if (sampler->unwinder == LIVE_UNWINDER_CFI)
        end = walk_by_cfi(&walk, tick->context);
    else if (sampler->unwinder == LIVE_UNWINDER_FP)
        end = walk_by_frame_pointers(&walk, tick->context);
    else
        end = walk_keeping_errno(&walk, sampler, tick->context);

    /* Much effort is spent once, and then saved by what has been learnt. */
    uint32_t effort = tick->ticker->usual_effort =
        (tick->ticker->usual_effort * (EFFORT_MEMORY - 1) + walk.effort) / EFFORT_MEMORY;
    uint32_t wanted_gap_ns =
        (uint32_t)walk.trace.depth * PERIOD_NS_PER_FRAME + effort * PERIOD_NS_PER_EFFORT;
    if (wanted_gap_ns > sampler->period_ns)
        slow_down(tick->ticker, wanted_gap_ns, gap_ns);
    if (end != WALK_ROOT || walk.trace.depth - 1 >= TRACE_WHOLE_FRAMES)
        trace_finish(&walk.trace, end);
    thread->depth = (uint32_t)walk.trace.depth;
}

/* A name is asked for only now and then; pthread_setname_np says at once when it changes. */
static bool is_time_for_name(uint32_t samples)
{
    /* Most threads name themselves as they start. These avoid the samples that read the clocks. */
    return samples == 0 || samples == 3 ||
           samples % NAME_CHECK_SAMPLES == NAME_CHECK_SAMPLES / 4 + 1;
}

RARE_PATH static void read_name(struct ticker *ticker)
{
    char name[LIVE_NAME_SIZE] = {0};

    SYS(SYS_prctl, PR_GET_NAME, name);
    context_set_name(&ticker->context, name);
}

/* Returns what is left for the interrupted code. */
RARE_PATH static int64_t set_kernel_time_apart(const struct tick *tick,
                                               const struct tick_place *place, int64_t weight_ns)
{
    int64_t kernel_ns = kernel_share_of(weight_ns, place->unsignalled);

    if (kernel_ns > 0 && !ticker_charge_unseen(tick->thread, tick->ticker, LIVE_IN_KERNEL,
                                               kernel_ns, WITHOUT_WAITING))
        tick->ticker->ledger.owed_ns += kernel_ns;
    return weight_ns - kernel_ns;
}

/* A thread that has run all along goes on where its last event ended. The coarse clock shows that,
 * which saves the system call for the exact one. After a gap, another is likely. */
static int64_t end_of_event(struct ticker *ticker, int64_t weight_ns)
{
    if (!timeline_is_kept(&ticker->sampler->recording.store) || ticker->spans)
        return 0;

    int64_t end_ns = ticker->event_end_ns + weight_ns, tick_ns = ticker->sampler->tick_ns;
    int64_t lead_ns = ticker->had_gap ? -1 : end_ns - coarse_now_ns();

    ticker->event_end_ns = end_ns;
    if (lead_ns < 0 || lead_ns > COARSE_CLOCK_LAG * tick_ns) {
        ticker->event_end_ns = sys_clock_ns(CLOCK_MONOTONIC);
        ticker->had_gap = ticker->event_end_ns - end_ns > tick_ns / 4;
    }
    return ticker->event_end_ns;
}

static void count_sample(struct sampler *sampler, int64_t weight_ns, int64_t gap_ns)
{
    uint32_t taken = atomic_fetch_add_explicit(&sampler->samples, 1, memory_order_relaxed);

    atomic_fetch_add_explicit(&sampler->charged_ns, weight_ns, memory_order_relaxed);

    /* A system call costs as much as a sample. So a whole refresh is rare, and in between only the
     * times are updated: often at first, and then a few times a second. */
    uint32_t scale = gap_ns < sampler->tick_ns ? 8 : 1;
    if (taken % (scale * REFRESH_SAMPLES) == 0)
        sampler_refresh(sampler);
    else if (taken % (scale * CLOCK_SAMPLES) == 0 || (taken & (taken - 1)) == 0)
        recording_refresh_times(&sampler->recording);
}

SAMPLE_PATH __attribute__((flatten)) void tick_take_sample(struct tick *tick,
                                                           const struct tick_place *place,
                                                           int64_t weight_ns, int64_t gap_ns)
{
    struct ticker *ticker = tick->ticker;
    struct sampler *sampler = ticker->sampler;
    struct thread *thread = tick->thread;

    if (weight_ns <= 0)
        return;
    if (sampler->filter && !passes_filter(sampler)) {
        sampler->charged_ns += weight_ns;
        return;
    }
    if (is_time_for_name(ticker->samples++) || ticker->context.version != thread->context_version)
        read_name(ticker);
    if (place->unsignalled.system_ns > 0 &&
        (weight_ns = set_kernel_time_apart(tick, place, weight_ns)) <= 0)
        return;
    if (atomic_load_explicit(&sampler->samples, memory_order_relaxed) == 0)
        rules_populate(&own_rules);
    walk_stack(tick, gap_ns);
    thread->mode = (uint8_t)place->mode;

    const struct charge charge = {.frames = thread->frames,
                                  .depth = thread->depth,
                                  .thread = thread,
                                  .context = &ticker->context,
                                  .mode = place->mode,
                                  .samples = 1,
                                  .nanoseconds = weight_ns,
                                  .spans = ticker->spans,
                                  .end_ns = end_of_event(ticker, weight_ns),
                                  .labels = tick->labels};
    tick->tally = charge_time(&sampler->recording, &charge, WITHOUT_WAITING);
    if (tick->tally)
        count_sample(sampler, weight_ns, gap_ns);
    else
        ticker->ledger.owed_ns += weight_ns;
}

SAMPLE_PATH void tick_take_all_cpu_time(struct tick *tick)
{
    struct ledger *ledger = &tick->ticker->ledger;
    int64_t nominal_ns = sampler_nominal_ns(tick->ticker->sampler);

    ledger->owed_ns += tick_elapsed_cpu_ns(tick);
    if (tick_is_skipped(tick))
        return;

    struct tick_place place = tick_locate(tick);
    tick_take_sample(tick, &place, ledger_take_all(ledger, nominal_ns), nominal_ns);
}

/* The outer frames of a stack are as cold as the profiler, and are usually where they were. */
static ALWAYS_INLINE void warm_up(const struct thread *thread, const struct sampler *sampler)
{
    for (size_t i = 0; i < thread->depth && i < WALK_SLOTS; i++)
        __builtin_prefetch((const void *)thread->return_slots[i]);
    for (size_t i = 0; i < thread->depth && i < WALK_SLOTS; i++)
        __builtin_prefetch(
            recent_set(&own_rules, (uintptr_t)(thread->frames[i] & LIVE_ADDRESS_MASK) - 1));
    store_warm(&sampler->recording.store);
    if (vdso_clock)
        warm((const void *)vdso_clock, (size_t)4 * CACHE_LINE);
}

RARE_PATH static void count_user_time_from_now(struct tick *tick)
{
    timer_stop(tick->ticker);
    ticker_count_ticks(tick->ticker, 0);
    timer_start(tick->thread, tick->ticker);
}

SAMPLE_PATH void handle_tick(void *argument)
{
    struct tick *tick = argument;
    struct ticker *ticker = tick->ticker;

    warm_up(tick->thread, ticker->sampler);
    if (may_enter_handler(tick->context))
        tick->context = context_under_handler(tick->context);
    ticker->sampler->on_tick(tick);
    if (tick->thread->has_fragile_waits && ticker->has_timer && !ticker->counts_user_time)
        count_user_time_from_now(tick);
}
