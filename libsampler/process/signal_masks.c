/* Signal masks as the host sees them. The sampling signal stays unblocked, since libraries such as
 * liblzma block every signal in the threads that do their work. */
#include "process/next.h"
#include "process/signals.h"
#include "sigsafe/modules.h"
#include "sigsafe/thread.h"

#include <dlfcn.h>
#include <errno.h>

DECLARE_NEXT(pthread_sigmask);

static atomic_bool wrapper_was_reached;

signal_bits host_signals(void)
{
    enum { FIRST_REALTIME = 32 };

    return ~(signal_bit(SIGRTMIN) - signal_bit(FIRST_REALTIME));
}

signal_bits signals_block(void)
{
    return sys_sigmask(SIG_BLOCK, host_signals());
}

void signals_restore(signal_bits mask)
{
    sys_sigmask(SIG_SETMASK, mask);
}

static bool has(const sigset_t *set, int number)
{
    return bits_of(set) & signal_bit(number);
}

static void put(sigset_t *set, int number, bool value)
{
    signal_bits bits = (bits_of(set) & ~signal_bit(number)) | (value ? signal_bit(number) : 0);

    __builtin_memcpy(set, &bits, sizeof bits);
}

void mask_to_real(sigset_t *set)
{
    if (signal_roles.stand_in) {
        put(set, signal_roles.stand_in, has(set, signal_roles.sampling));
        put(set, signal_roles.sampling, false);
    }
}

void mask_to_host(sigset_t *set, bool has_stand_in)
{
    if (has(set, signal_roles.stand_in))
        put(set, signal_roles.sampling, true);
    put(set, signal_roles.stand_in, has_stand_in);
}

signal_bits mask_adopt(signal_bits mask)
{
    signal_bits sampling = signal_bit(signal_roles.sampling);

    if (!signal_roles.stand_in || !(mask & sampling))
        return mask;
    if (current_thread) {
        current_thread->is.blocks_sampling_signal = true;
        current_thread->is.blocks_stand_in = mask & signal_bit(signal_roles.stand_in);
    }
    return (mask & ~sampling) | signal_bit(signal_roles.stand_in);
}

/* The mask also changes without a call, as when a handler returns. The host's last word on the
 * stand-in is believed while the mask still fits it; otherwise the two signals went together. */
void mask_of_thread_to_host(sigset_t *set)
{
    const struct sampled_thread *thread = current_thread;
    bool is_blocked = has(set, signal_roles.stand_in);

    mask_to_host(set, thread && thread->is.blocks_sampling_signal == is_blocked
                          ? thread->is.blocks_stand_in
                          : is_blocked);
}

static bool blocked_after(int how, const sigset_t *change, const sigset_t *before, int number)
{
    if (how == SIG_SETMASK || has(change, number))
        return how != SIG_UNBLOCK && has(change, number);
    return has(before, number);
}

/* libunwind and the host's filter run there, and must not let in a second sample. */
static bool is_on_handler_stack(void)
{
    return (uintptr_t)current_thread - (uintptr_t)__builtin_frame_address(0) < HANDLER_STACK_SIZE;
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t wanted, real, before;

    if (!signal_roles.stand_in || is_on_handler_stack()) {
        wrapper_was_reached = true;
        return NEXT(pthread_sigmask)(how, set, old);
    }
    /* Only the kernel's part of a set is touched: some callers pass no more than that. */
    if (set) {
        __builtin_memcpy(&wanted, set, sizeof(signal_bits));
        real = wanted;
        mask_to_real(&real);
        if (how == SIG_UNBLOCK && has(&wanted, signal_roles.sampling))
            put(&real, signal_roles.sampling, true);
    }

    int error = NEXT(pthread_sigmask)(how, set ? &real : NULL, &before);
    if (error)
        return error;
    mask_of_thread_to_host(&before);
    if (set && current_thread) {
        current_thread->is.blocks_sampling_signal =
            blocked_after(how, &wanted, &before, signal_roles.sampling);
        current_thread->is.blocks_stand_in =
            blocked_after(how, &wanted, &before, signal_roles.stand_in);
    }
    if (old)
        __builtin_memcpy(old, &before, sizeof(signal_bits));
    return 0;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = pthread_sigmask(how, set, old);

    if (error)
        errno = error;
    return error ? -1 : 0;
}

bool signals_are_wrapped(void)
{
    if (permanent_module_at((uintptr_t)signals_are_wrapped) == module_with_id(PROGRAM_MODULE))
        return true;

    /* By trial, since a sanitizer's wrapper may come first and still lead to ours. */
    __typeof__(&pthread_sigmask) first = dlsym(RTLD_DEFAULT, "pthread_sigmask");
    first(SIG_BLOCK, NULL, NULL);
    return wrapper_was_reached;
}
