/* Puts the host's own signal settings into force while it starts another program, and takes them
 * out again. All of these keep errno, and are safe after vfork. */
#ifndef SAMPLER_SIGNALS_HANDOVER_H
#define SAMPLER_SIGNALS_HANDOVER_H

#include "signals/signals.h"

struct handover {
    signal_bits mask;
    bool changed_mask;
    int ignored[2]; /* the signals whose actions were changed, or 0 */
    struct sys_sigaction displaced[2];
};

/* The calling thread's mask. No other thread is affected. */
void hand_over_mask(struct handover *handover);

/* The mask, and the signals that the host ignores. Other threads lose their samples meanwhile. */
void hand_over_signals(struct handover *handover);

void take_back_signals(const struct handover *handover);

#endif
