/* Sorts out whose signal it is, and moves to the thread's own spare stack. The stack that the
 * signal came on may have room for little more than the kernel's frame. */
#include "sigsafe/handler.h"

#include "sigsafe/host_signal.h"
#include "sigsafe/rules.h"
#include "sigsafe/sample.h"

/* A timer's signal carries the address of its thread's record. */
static bool is_record(const void *address)
{
    for (unsigned i = 0; i < thread_slots_used; i++) {
        if (thread_slots[i].thread == address)
            return true;
    }
    return false;
}

static ALWAYS_INLINE enum signal_source source_of(const siginfo_t *info)
{
    switch (info->si_code) {
    case SI_TIMER:
        return info->si_value.sival_ptr && (info->si_value.sival_ptr == current_thread ||
                                            is_record(info->si_value.sival_ptr))
                   ? SOURCE_TIMER
                   : SOURCE_HOST;
    case POLL_IN:
        return signal_roles.perf_is_ours &&
                       (!current_thread || current_thread->is.perf_fd == info->si_fd)
                   ? SOURCE_PERF
                   : SOURCE_HOST;
    case SI_KERNEL:
        return signal_roles.itimer_is_ours ? SOURCE_ITIMER : SOURCE_HOST;
    default:
        return SOURCE_HOST;
    }
}

bool signal_is_ours(const siginfo_t *info)
{
    return source_of(info) != SOURCE_HOST;
}

/* A thread that was found from outside meets its record at its first tick. */
__attribute__((noinline)) static struct sampled_thread *meet_thread(ucontext_t *context)
{
    int tid = sys_gettid();

    for (unsigned i = 0; i < thread_slots_used; i++) {
        struct sampled_thread *thread = thread_slots[i].thread;

        if (thread_slots[i].tid != tid || !thread)
            continue;
        /* A thread made by a bare clone may share another's TLS. */
        if (!current_thread && thread->is.is_foreign) {
            current_thread = thread;
            /* The return from this signal installs it. */
            if (context->uc_stack.ss_size == 0)
                context->uc_stack = thread_alternate_stack(thread);
        }
        return thread;
    }
    return NULL;
}

static ALWAYS_INLINE void warm_up(const siginfo_t *info, const ucontext_t *context)
{
    const struct sampled_thread *thread =
        info->si_code == SI_TIMER ? info->si_value.sival_ptr : current_thread;
    uintptr_t pc = arch_context_pc(context);
    const size_t stack_in_use = 512, first_frames = 192;

    __builtin_prefetch(thread);
    __builtin_prefetch(&signal_roles);

    rule_warm(pc);
    WARM_CODE(sampler_sample_path);
    warm((const char *)thread - stack_in_use,
         stack_in_use + offsetof(struct sampled_thread, frames) + first_frames);
}

/* A signal that finds SP outside the alternate stack starts at its top, over the frame of this one.
 * So a handler that can be interrupted either stays on that stack, or first shuts others out. */
RARE_PATH static void sample_where_nesting_is_safe(struct sample_request *request)
{
    if (request->context->uc_stack.ss_sp == thread_alternate_stack(request->thread).ss_sp) {
        take_sample(request);
    } else {
        sys_sigmask(SIG_BLOCK, signal_bit(signal_roles.sampling));
        arch_call_on_stack(request, take_sample, request->thread);
    }
}

SAMPLE_PATH void handle_sampling_signal(int number, siginfo_t *info, void *context)
{
    warm_up(info, context);
    struct sample_request request = {source_of(info), current_thread, context};
    bool is_timer = request.source == SOURCE_TIMER;

    (void)number;
    if (request.source == SOURCE_HOST) {
        host_signal_forward(info, context);
        return;
    }
    if (!request.thread || (is_timer && request.thread != info->si_value.sival_ptr))
        request.thread = meet_thread(context);
    if (!request.thread)
        return;

    /* Counted first, so that the time is kept even if the sample cannot be taken. */
    if (is_timer)
        request.thread->is.expiries += 1 + (uint32_t)info->si_overrun;
    if (!interrupted_our_handler(context) && thread_try_claim(request.thread)) {
        if (signal_roles.handler_can_nest)
            sample_where_nesting_is_safe(&request);
        else
            arch_call_on_stack(&request, take_sample, request.thread);
        thread_release(request.thread);
    }
}
