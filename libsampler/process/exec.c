#include "process/exec.h"

#include "process/next.h"
#include "process/signals.h"
#include "process/threads.h"
#include "sigsafe/perf_event.h"

#include <stdarg.h>
#include <sys/time.h>
#include <unistd.h>

DECLARE_NEXT(execve);
DECLARE_NEXT(execvpe);

void hand_over_signals(struct handover *handover)
{
    const int numbers[] = {signal_roles.sampling, signal_roles.stand_in};
    const struct sys_sigaction ignore = {.handler = (uintptr_t)SIG_IGN};
    sigset_t mask;

    *handover = (struct handover){0};
    if (!signal_roles.stand_in)
        return;
    for (size_t i = 0; i < 2; i++) {
        struct sigaction host;

        sigaction(numbers[i], NULL, &host);
        handover->changed_action[i] = host.sa_handler == SIG_IGN;
        if (handover->changed_action[i])
            sys_sigaction(numbers[i], &ignore, &handover->displaced[i]);
    }
    handover->mask = sys_sigmask(SIG_BLOCK, 0);
    __builtin_memcpy(&mask, &handover->mask, sizeof handover->mask);
    mask_of_thread_to_host(&mask);
    handover->changed_mask = bits_of(&mask) != handover->mask;
    if (handover->changed_mask)
        signals_restore(bits_of(&mask));
}

void take_back_signals(const struct handover *handover)
{
    const int numbers[] = {signal_roles.sampling, signal_roles.stand_in};

    for (size_t i = 0; i < 2; i++) {
        /* Not if another thread's handover was in force: that one puts ours back. */
        if (handover->changed_action[i] && handover->displaced[i].handler != (uintptr_t)SIG_IGN)
            sys_sigaction(numbers[i], &handover->displaced[i], NULL);
    }
    if (handover->changed_mask)
        signals_restore(handover->mask);
}

static void mark_exec(struct recording *recording)
{
    if (recording->state != STORE_OPEN)
        return;
    recording_refresh(recording);

    struct live_header *header = recording->store.header;
    header->end = LIVE_END_EXEC;
    if (!header->sampled && !(header->flags & LIVE_FLAG_ROOT) && recording->live_path[0])
        sys_unlink(recording->live_path);
}

static void unmark_exec(struct recording *recording)
{
    if (recording->state == STORE_OPEN)
        recording->store.header->end = LIVE_END_OPEN;
}

/* A timer's pending signal ends with exec, but that of a perf event would reach the new program. */
static void stop_perf_event(struct recording *recording)
{
    (void)recording;
    if (current_thread->sampling.recording && current_thread->sampling.perf == PERF_ON) {
        perf_event_stop(current_thread);
        current_thread->sampling.perf = PERF_UNTRIED;
    }
}

void before_exec(struct handover *handover)
{
    const struct recording *recording = signals_are_ours() ? running_recording : NULL;
    bool has_itimer = recording && recording->clock == LIVE_CLOCK_ITIMER;
    const long stopped[4] = {0};
    long itimer[4] = {0};

    if (has_itimer)
        SYS(SYS_setitimer, ITIMER_PROF, stopped, itimer);
    if (recording) {
        with_running_recording(stop_perf_event);
        with_running_recording(mark_exec);
    }
    hand_over_signals(handover);
    handover->stopped_itimer = has_itimer;
    __builtin_memcpy(handover->itimer, itimer, sizeof itimer);
}

void after_failed_exec(const struct handover *handover)
{
    take_back_signals(handover);
    if (handover->stopped_itimer)
        SYS(SYS_setitimer, ITIMER_PROF, handover->itimer, NULL);
    if (signals_are_ours())
        with_running_recording(unmark_exec);
}

static int execute(__typeof__(&execve) next, const char *name, char *const arguments[],
                   char *const environment[])
{
    struct handover handover;

    before_exec(&handover);
    next(name, arguments, environment);
    after_failed_exec(&handover);
    return -1;
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return execute(NEXT(execve), path, arguments, environment);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return execute(NEXT(execvpe), file, arguments, environment);
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

/* Weak, because a static musl brings its own along with __execvpe. That one calls our execve. */
EXPORT __attribute__((weak)) int execvp(const char *file, char *const arguments[])
{
    return execvpe(file, arguments, environ);
}

static int execute_list(__typeof__(&execve) next, const char *name, const char *first,
                        va_list *list, bool has_environment)
{
    size_t count = 1;
    va_list copy;

    va_copy(copy, *list);
    for (const char *argument = first; argument; count++)
        argument = va_arg(copy, const char *);
    va_end(copy);

    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(*list, char *);
    return execute(next, name, arguments, has_environment ? va_arg(*list, char **) : environ);
}

#define WRAP_LIST_FORM(name, next, has_environment)                           \
    EXPORT int name(const char *path, const char *first, ...)                 \
    {                                                                         \
        va_list list;                                                         \
                                                                              \
        va_start(list, first);                                                \
        int result = execute_list(next, path, first, &list, has_environment); \
        va_end(list);                                                         \
        return result;                                                        \
    }

WRAP_LIST_FORM(execl, NEXT(execve), false)
WRAP_LIST_FORM(execle, NEXT(execve), true)
WRAP_LIST_FORM(execlp, NEXT(execvpe), false)
