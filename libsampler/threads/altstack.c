#include "threads/altstack.h"

#include "base/process.h"

#include <errno.h>
#include <sys/auxv.h>

static stack_t installed_stack(void)
{
    stack_t stack = {0};

    SYS(SYS_sigaltstack, NULL, &stack);
    return stack;
}

static bool is_ours(struct thread *thread, const stack_t *stack)
{
    return thread && stack->ss_sp == thread_alternate_stack(thread).ss_sp;
}

/* A sample taken in the host's handler puts a second kernel frame on the stack. */
static bool has_room_for_us(const stack_t *stack)
{
    enum { AUX_SIGNAL_FRAME_SIZE = 51, USUAL_FRAME_SIZE = 3584, HOST_HANDLER_SIZE = 8192 };
    int saved_errno = errno;
    size_t frame_size = getauxval(AUX_SIGNAL_FRAME_SIZE);

    errno = saved_errno;
    return stack->ss_size >= 2 * (frame_size ? frame_size : USUAL_FRAME_SIZE) + HOST_HANDLER_SIZE;
}

void altstack_install(struct thread *thread)
{
    stack_t host = installed_stack(), ours = thread_alternate_stack(thread);

    if (is_ours(thread, &host))
        return;
    thread->displaced_altstack = host;
    /* Unwrapped, we could not keep the host from seeing that its stack was replaced. */
    if (host.ss_size == 0 || (stand_in_signal() && !has_room_for_us(&host)))
        SYS(SYS_sigaltstack, &ours, NULL);
}

void altstack_remove(struct thread *thread)
{
    const stack_t none = {.ss_flags = SS_DISABLE};
    stack_t current = installed_stack();

    if (is_ours(thread, &current))
        SYS(SYS_sigaltstack,
            thread->displaced_altstack.ss_size ? &thread->displaced_altstack : &none, NULL);
}

int host_sigaltstack(const stack_t *stack, stack_t *old)
{
    struct thread *thread = current_thread;
    signal_bits mask = stack ? signals_block() : 0;
    stack_t previous = {0};
    long result = SYS(SYS_sigaltstack, stack, &previous);

    if (is_ours(thread, &previous)) {
        int in_use = previous.ss_flags & SS_ONSTACK;

        previous = thread->displaced_altstack;
        previous.ss_flags = previous.ss_size ? previous.ss_flags | in_use : SS_DISABLE;
    }
    if (stack) {
        if (result == 0 && thread && process_is_owner())
            altstack_install(thread);
        signals_restore(mask);
    }
    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    if (old)
        *old = previous;
    return 0;
}

/* Such a wait lets in only SIGUSR1 or SIGUSR2, which the host has just sent itself. */
static bool may_make_coroutine(const sigset_t *mask)
{
    const signal_bits unblockable = signal_bit(SIGKILL) | signal_bit(SIGSTOP);
    signal_bits allowed = ~bits_of(mask) & host_signals() & ~unblockable;

    return (allowed == signal_bit(SIGUSR1) || allowed == signal_bit(SIGUSR2)) &&
           (sys_sigpending() & allowed) && process_is_owner();
}

int host_sigsuspend(int (*real_suspend)(const sigset_t *), const sigset_t *mask)
{
    struct thread *thread = current_thread;

    if (!thread || !stand_in_signal() || !mask || !may_make_coroutine(mask))
        return real_suspend(mask);

    signal_bits before = sys_sigmask(SIG_BLOCK, signal_bit(sampling_signal()));
    altstack_remove(thread);

    int result = real_suspend(mask);
    stack_t host = installed_stack(), ours = thread_alternate_stack(thread);
    if (!is_ours(thread, &host) && SYS(SYS_sigaltstack, &ours, NULL) == 0)
        thread->displaced_altstack = host;
    signals_restore(before);
    return result;
}
