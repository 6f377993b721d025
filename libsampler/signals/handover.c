#include "signals/handover.h"

#include "base/process.h"
#include "signals/actions.h"
#include "signals/host_signal.h"
#include "signals/masks.h"

void hand_over_mask(struct handover *handover)
{
    *handover = (struct handover){0};
    if (!stand_in_signal())
        return;
    handover->mask = sys_sigmask(SIG_BLOCK, 0);

    signal_bits host = thread_mask_to_host(handover->mask);
    handover->changed_mask = host != handover->mask;
    if (!handover->changed_mask)
        return;
    /* A child of vfork has nothing pending, and would leave the mark set in its parent. */
    host_signal_set_mask_is_hosts(process_is_owner());
    signals_restore(host);
}

void hand_over_signals(struct handover *handover)
{
    const int numbers[] = {sampling_signal(), stand_in_signal()};
    const struct sys_sigaction ignore = {.handler = (uintptr_t)SIG_IGN};

    hand_over_mask(handover);
    for (size_t i = 0; stand_in_signal() && i < 2; i++) {
        if (host_ignores(numbers[i])) {
            handover->ignored[i] = numbers[i];
            sys_sigaction(numbers[i], &ignore, &handover->displaced[i]);
        }
    }
}

void take_back_signals(const struct handover *handover)
{
    for (size_t i = 0; i < 2; i++) {
        /* Not if another thread's handover was in force: that one puts ours back. */
        if (handover->ignored[i] && signal_is_displaced(handover->ignored[i]) &&
            handover->displaced[i].handler != (uintptr_t)SIG_IGN)
            sys_sigaction(handover->ignored[i], &handover->displaced[i], NULL);
    }
    if (handover->changed_mask) {
        signals_restore(handover->mask);
        host_signal_set_mask_is_hosts(false);
    }
}
