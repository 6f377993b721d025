/* Any number of threads may use a store at once, but it is opened, moved and closed by one alone.
 * Pass the gate only with signals blocked. The sampling handler never waits at it. */
#ifndef SAMPLER_STORE_GATE_H
#define SAMPLER_STORE_GATE_H

#include "base/sys.h"

#include <limits.h>
#include <stdatomic.h>

enum patience { WITHOUT_WAITING, WAITING_IF_NEED_BE };

/* The number of users, plus GATE_SHUT while one has it alone. */
typedef atomic_int gate;

enum { GATE_SHUT = INT_MIN / 2 };

static inline void gate_leave(gate *users)
{
    atomic_fetch_sub_explicit(users, 1, memory_order_release);
}

static inline bool gate_enter(gate *users, enum patience patience)
{
    while (__builtin_expect(atomic_fetch_add_explicit(users, 1, memory_order_acquire) < 0, 0)) {
        gate_leave(users);
        if (patience == WITHOUT_WAITING)
            return false;
        sys_pause_briefly();
    }
    return true;
}

static inline bool gate_shut(gate *users, enum patience patience)
{
    for (int none = 0; !atomic_compare_exchange_strong(users, &none, GATE_SHUT); none = 0) {
        if (patience == WITHOUT_WAITING)
            return false;
        sys_pause_briefly();
    }
    return true;
}

static inline void gate_reopen(gate *users)
{
    *users -= GATE_SHUT;
}

#endif
