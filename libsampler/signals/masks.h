/* Signal masks as the host sees them. The sampling signal stays unblocked, since libraries such as
 * liblzma block every signal in the threads that do their work. */
#ifndef SAMPLER_SIGNALS_MASKS_H
#define SAMPLER_SIGNALS_MASKS_H

#include "signals/signals.h"

/* What a thread's real mask has no room for. A new thread inherits it. */
struct mask_wishes {
    int translated_for;   /* the sampling signal when the mask was last translated, or 0 */
    bool blocks_sampling; /* these two are the host's last words on its mask */
    bool blocks_stand_in;
};

struct mask_wishes mask_wishes_of_thread(void);
void mask_wishes_inherit(struct mask_wishes wishes);

/* Between the host's view of a mask and the real one. `has_stand_in` is the host's own wish for
 * the stand-in signal. */
signal_bits mask_to_real(signal_bits host);
signal_bits mask_to_host(signal_bits real, bool has_stand_in);

/* The calling thread's mask as the host sees it, from the real one. */
signal_bits thread_mask_to_host(signal_bits real);

/* What the calling thread's real mask should be, given one that code which knows nothing of us has
 * set, or that was made for an earlier sampling signal. */
signal_bits thread_mask_adopt(signal_bits mask);

/* Brings the calling thread's mask up to date, if the sampling signal is new to it. */
void thread_mask_catch_up(void);

/* pthread_sigmask as the host sees it, on top of the real one. */
int thread_mask_change(__typeof__(&pthread_sigmask) real_change, int how, const sigset_t *set,
                       sigset_t *old);

/* The mask for a wait. The sampling signal keeps its place too: a sleeper has no use for it. */
const sigset_t *mask_for_wait(const sigset_t *mask, sigset_t *real);

/* A tick can end such a wait in the place of one of the host's signals, which then stays pending.
 * The wait must be made again for it; see sources/ticks/overtaking.h. */
void masked_wait_note_tick(void);
bool masked_wait_was_overtaken(const sigset_t *real);

#endif
