#include "control/lock.h"

#include "signals/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* By ticket, so that a thread that flushes in a loop cannot keep the exit waiting. */
static atomic_uint next_ticket, now_serving;

static atomic_uint requests;
static void (*_Atomic requested_action)(void);

static bool try_lock(void)
{
    unsigned ticket = now_serving;

    return atomic_compare_exchange_strong(&next_ticket, &ticket, ticket + 1);
}

static void serve_and_unlock(void)
{
    do {
        for (; requests; requests--)
            requested_action();
        now_serving++;
    } while (requests && try_lock());
}

void control_enter(struct control *control)
{
    control->saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &control->cancel_state);
    control->mask = signals_block();
    for (unsigned ticket = next_ticket++; now_serving != ticket;)
        sys_pause_briefly();
}

void control_leave(const struct control *control)
{
    serve_and_unlock();
    signals_restore(control->mask);
    pthread_setcancelstate(control->cancel_state, NULL);
    errno = control->saved_errno;
}

void control_request(void (*action)(void))
{
    requested_action = action;
    requests++;
    if (try_lock())
        serve_and_unlock();
}

void control_reset_after_fork(void)
{
    next_ticket = now_serving = requests = 0;
}
