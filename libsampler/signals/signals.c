#include "signals/signals.h"

#include "base/warm.h"

#include <stdatomic.h>

static atomic_int sampling_number, stand_in_number;
SAMPLE_DATA static atomic_bool can_nest;

int sampling_signal(void)
{
    return sampling_number;
}

int stand_in_signal(void)
{
    return stand_in_number;
}

SAMPLE_PATH bool handler_can_nest(void)
{
    return atomic_load_explicit(&can_nest, memory_order_relaxed);
}

void signals_assign(int sampling, int stand_in)
{
    sampling_number = sampling;
    stand_in_number = stand_in;
}

void signals_allow_nesting(void)
{
    can_nest = true;
}

/* Another handler in its place may still pass the signal on, as a benchmark's or a runtime's does.
 */
bool handler_is_gone(void)
{
    struct sys_sigaction action = {0};

    sys_sigaction(sampling_number, NULL, &action);
    return action.handler == (uintptr_t)SIG_DFL || action.handler == (uintptr_t)SIG_IGN;
}
