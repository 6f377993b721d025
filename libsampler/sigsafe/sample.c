#include "sigsafe/sample.h"

#include "sigsafe/host_signal.h"
#include "sigsafe/perf_event.h"
#include "sigsafe/rules.h"
#include "sigsafe/walk.h"

#include <errno.h>
#include <sys/prctl.h>

enum {
    NAME_CHECK_SAMPLES = 16,
    REFRESH_SAMPLES = 32,
    TICKS_BEFORE_PERF = 2,     /* a thread that ends sooner is not worth an event */
    PERIOD_NS_PER_FRAME = 128, /* keeps walking to a twentieth of the time or so */
    PERIOD_NS_PER_GUESS = 1024,
};

/* The kernel books each tick as user or system time; the last one brought us here. */
RARE_PATH static enum live_mode mode_of_tick(struct thread_sampling *sampling)
{
    int64_t user_ns = sys_clock_ns(thread_clock(0, CPU_CLOCK_USER_TICKS));
    int64_t system_ns = sys_clock_ns(thread_clock(0, CPU_CLOCK_TICKS)) - user_ns;
    int64_t rival_ns = ARCH_SCREENS_KERNEL ? 0 : user_ns - sampling->user_ticks_ns;
    bool is_kernel = system_ns - sampling->system_ticks_ns > rival_ns;

    sampling->user_ticks_ns = user_ns;
    sampling->system_ticks_ns = system_ns;
    return is_kernel ? LIVE_MODE_KERNEL : LIVE_MODE_USER;
}

RARE_PATH static int64_t own_cpu_ns(void)
{
    return sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void note_cpu_time(struct sampled_thread *thread, enum signal_source source)
{
    const struct recording *recording = thread->sampling.recording;
    struct ledger *ledger = &thread->sampling.ledger;
    int64_t elapsed_ns = source == SOURCE_TIMER ? thread->is.expiries * recording->interval_ns
                                                : own_cpu_ns() - ledger->seen_ns;

    thread->is.expiries = 0;
    ledger->seen_ns += elapsed_ns;
    /* On the wall clock, the watcher says what is owed. */
    if (recording->clock != LIVE_CLOCK_WALL)
        ledger->owed_ns += elapsed_ns;
}

/* The time that this signal's sample stands for; 0 if it should take none. */
static int64_t weigh(const struct sample_request *request, enum live_mode *mode)
{
    struct thread_sampling *sampling = &request->thread->sampling;
    const struct recording *recording = sampling->recording;
    struct ledger *ledger = &sampling->ledger;

    if (request->source != SOURCE_PERF)
        note_cpu_time(request->thread, request->source);
    if (sampling->signals_to_skip) {
        sampling->signals_to_skip--;
        return 0;
    }
    *mode = LIVE_MODE_USER;
    if (request->source == SOURCE_PERF)
        return sampling->perf == PERF_ON ? ledger_take_period(ledger, recording->period_ns) : 0;

    if (arch_may_be_in_kernel(request->context))
        *mode = mode_of_tick(sampling);
    if (sampling->perf == PERF_ON && *mode == LIVE_MODE_USER) {
        ledger_note_user_tick(ledger, recording->period_ns, recording->tick_ns);
        return 0;
    }
    return ledger_take_all(
        ledger, recording->clock == LIVE_CLOCK_WALL ? 0 : recording_nominal_ns(recording));
}

/* The filter and libunwind are the only code here that could change errno. */
__attribute__((noinline)) static bool passes_filter(const struct recording *recording)
{
    int saved_errno = errno;
    bool passes = recording->filter(recording->filter_argument) != 0;

    errno = saved_errno;
    return passes;
}

__attribute__((noinline)) static enum walk_end walk_keeping_errno(struct walk *walk,
                                                                  const ucontext_t *context)
{
    int saved_errno = errno;
    enum walk_end end = walk_by_libunwind_or_cfi(walk, context);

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
RARE_PATH static void slow_down(struct thread_sampling *sampling, uint32_t wanted_gap_ns)
{
    struct recording *recording = sampling->recording;
    int64_t gap_ns =
        sampling->perf == PERF_ON ? recording->period_ns : recording_nominal_ns(recording);

    if (recording->clock == LIVE_CLOCK_WALL)
        gap_ns = recording->tick_ns;
    sampling->signals_to_skip = wanted_gap_ns / (uint32_t)gap_ns;
    if (sampling->signals_to_skip)
        recording_note_rate_limit(recording, LIVE_RATE_DEEP_STACKS, 0);
}

static void walk_stack(struct sampled_thread *thread, const ucontext_t *context)
{
    struct thread_sampling *sampling = &thread->sampling;
    struct recording *recording = sampling->recording;
    struct walk walk;
    enum walk_end end;

    walk_begin(&walk, thread->frames, TRACE_WALK_LIMIT, &thread->is.stack);
    walk.slots = thread->slots;
    if (recording->unwinder == LIVE_UNWINDER_CFI)
        end = walk_by_cfi(&walk, context);
    else if (recording->unwinder == LIVE_UNWINDER_FP)
        end = walk_by_frame_pointers(&walk, context);
    else
        end = walk_keeping_errno(&walk, context);

    uint32_t wanted_gap_ns =
        (uint32_t)walk.trace.depth * PERIOD_NS_PER_FRAME + walk.guesses * PERIOD_NS_PER_GUESS;
    if (wanted_gap_ns > recording->period_ns)
        slow_down(sampling, wanted_gap_ns);
    if (end != WALK_ROOT || walk.trace.depth - 1 >= TRACE_WHOLE_FRAMES)
        trace_finish(&walk.trace, end);
    sampling->depth = (uint32_t)walk.trace.depth;
}

/* A name is asked for only now and then; pthread_setname_np says at once when it changes. */
RARE_PATH static void check_context(struct sampled_thread *thread)
{
    char name[LIVE_NAME_SIZE] = {0};

    SYS(SYS_prctl, PR_GET_NAME, name);
    thread_update_context(thread, name);
}

static void record(const struct sample_request *request, enum live_mode mode, int64_t weight_ns)
{
    struct sampled_thread *thread = request->thread;
    struct thread_sampling *sampling = &thread->sampling;
    struct recording *recording = sampling->recording;

    if (recording->filter && !passes_filter(recording)) {
        recording->charged_ns += weight_ns;
        return;
    }
    if (!recording_is_open(recording)) {
        sampling->ledger.owed_ns += weight_ns;
        return;
    }
    recording->charged_ns += weight_ns;
    if (atomic_load_explicit(&recording->samples, memory_order_relaxed) == 0)
        rules_populate();
    walk_stack(thread, request->context);
    if (sampling->samples++ % NAME_CHECK_SAMPLES == 0 || thread->is.context_is_stale)
        check_context(thread);
    tally_add(recording_tally(recording, thread->frames, sampling->depth, sampling->context, mode),
              1, (uint64_t)weight_ns);
    /* Often at first, and then a few times a second. */
    uint32_t taken = atomic_fetch_add_explicit(&recording->samples, 1, memory_order_relaxed);
    if ((taken & (taken - 1)) == 0 ||
        taken % (sampling->perf == PERF_ON ? 8 * REFRESH_SAMPLES : REFRESH_SAMPLES) == 0)
        recording_refresh(recording);
}

/* The outer frames of a stack are as cold as the profiler, and are usually where they were. */
static ALWAYS_INLINE void warm_up(const struct sampled_thread *thread,
                                  const struct recording *recording)
{
    warm(recording, offsetof(struct recording, store.roots));
    for (size_t i = 0; i < thread->sampling.depth && i < WALK_SLOTS; i++)
        __builtin_prefetch((const void *)thread->slots[i]);
    for (size_t i = 0; i < thread->sampling.depth && i < WALK_SLOTS; i++)
        __builtin_prefetch(recent_set((uintptr_t)(thread->frames[i] & LIVE_ADDRESS_MASK) - 1));
    store_warm(&recording->store);
}

SAMPLE_PATH __attribute__((flatten)) void take_sample(void *argument)
{
    struct sample_request *request = argument;
    struct sampled_thread *thread = request->thread;
    struct thread_sampling *sampling = &thread->sampling;
    const struct recording *recording = sampling->recording;
    enum live_mode mode = LIVE_MODE_UNKNOWN;

    if (!recording)
        return;
    warm_up(thread, recording);
    if (may_enter_handler(request->context))
        request->context = context_under_handler(request->context);

    int64_t weight_ns = weigh(request, &mode);
    if (weight_ns > 0)
        record(request, mode, weight_ns);
    if (recording->clock == LIVE_CLOCK_PERF && sampling->perf == PERF_UNTRIED &&
        (++sampling->ticks >= TICKS_BEFORE_PERF ||
         weight_ns >= TICKS_BEFORE_PERF * recording->tick_ns) &&
        thread == current_thread)
        perf_event_start(thread, signal_roles.sampling);
}
