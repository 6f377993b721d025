#include "control/lock.h"

#include "signals/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* By ticket, so that a thread that flushes in a loop cannot keep the exit waiting. */
static atomic_uint next_ticket, now_serving;

static struct {
    void (*_Atomic action)(void);
    atomic_uint count;
} requests[MAX_REQUESTED_ACTIONS];

static bool try_lock(void)
{
    unsigned ticket = now_serving;

    return atomic_compare_exchange_strong(&next_ticket, &ticket, ticket + 1);
}

static bool has_requests(void)
{
    unsigned count = 0;

    for (size_t i = 0; i < MAX_REQUESTED_ACTIONS; i++)
        count |= requests[i].count;
    return count;
}

static void serve_and_unlock(void)
{
    do {
        for (size_t i = 0; i < MAX_REQUESTED_ACTIONS; i++) {
            for (; requests[i].count; requests[i].count--)
                requests[i].action();
        }
        now_serving++;
    } while (has_requests() && try_lock());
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
    for (size_t i = 0; i < MAX_REQUESTED_ACTIONS; i++) {
        void (*listed)(void) = NULL;

        if (atomic_compare_exchange_strong(&requests[i].action, &listed, action) ||
            listed == action) {
            requests[i].count++;
            break;
        }
    }
    if (try_lock())
        serve_and_unlock();
}

void control_reset_after_fork(void)
{
    next_ticket = now_serving = 0;
    for (size_t i = 0; i < MAX_REQUESTED_ACTIONS; i++)
        requests[i].count = 0;
}
