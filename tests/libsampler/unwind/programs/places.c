#include "places.h"

#include "stacks.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

static _Alignas(16) char other_stack[1 << 20];
static void (*task)(void);

static void *thread_routine(void *result)
{
    stacks_move_to_thread(__builtin_frame_address(0), thread_routine);
    task();
    return result;
}

static void run_on_thread(void)
{
    pthread_t thread;
    sigset_t timer;

    /* The timer's signal goes to whichever thread lets it in. */
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &timer, NULL);
    if (pthread_create(&thread, NULL, thread_routine, NULL) != 0)
        abort();
    pthread_join(thread, NULL);
}

static void handler(int number)
{
    (void)number;
    task();
    __asm__ volatile("");
}

/* On i386 the kernel builds another kind of frame for a handler that wants SA_SIGINFO. */
static void run_in_handler(int flags)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    raise(SIGUSR1);
}

static void run_as_coroutine(void)
{
#ifdef HAVE_MAKECONTEXT
    ucontext_t caller, coroutine;

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, task, 0);
    swapcontext(&caller, &coroutine);
#endif
}

void run_in(const char *place, void (*function)(void))
{
    task = function;
    if (strcmp(place, "thread") == 0)
        run_on_thread();
    else if (strcmp(place, "handler") == 0)
        run_in_handler(0);
    else if (strcmp(place, "altstack") == 0)
        run_in_handler(SA_ONSTACK | SA_SIGINFO);
    else if (strcmp(place, "coroutine") == 0)
        run_as_coroutine();
    else
        function();
}
