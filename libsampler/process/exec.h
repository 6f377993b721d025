/* What a new program must and must not inherit. */
#ifndef SAMPLER_PROCESS_EXEC_H
#define SAMPLER_PROCESS_EXEC_H

#include "sigsafe/host_signal.h"

struct handover {
    signal_bits mask;
    struct sys_sigaction displaced[2];
    long itimer[4];
    bool changed_mask;
    bool changed_action[2];
    bool stopped_itimer;
};

/* Put the host's own signal settings into force for a new program, and take them out again. Both
 * keep errno, and are safe after vfork. */
void hand_over_signals(struct handover *handover);
void take_back_signals(const struct handover *handover);

/* The same for an exec, which also ends this program's profile. */
void before_exec(struct handover *handover);
void after_failed_exec(const struct handover *handover);

#endif
