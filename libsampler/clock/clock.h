/* The clocks, behind one interface. None of these functions locks or allocates. */
#ifndef SAMPLER_CLOCK_H
#define SAMPLER_CLOCK_H

#include "sigsafe/thread.h"

enum clock_choice { CHOOSE_AUTO, CHOOSE_THREAD, CHOOSE_ITIMER, CHOOSE_PERF, CHOOSE_WALL };

/* Settles the recording's clock and periods. */
void clock_plan(struct recording *recording, enum clock_choice choice, unsigned frequency);

/* Starts and stops what the whole process shares. */
void clock_start(struct recording *recording);
void clock_stop(const struct recording *recording);

/* These take a claimed thread, which need not be the caller. */
void clock_attach(struct sampled_thread *thread, struct recording *recording);
void clock_detach(struct sampled_thread *thread);

/* Once every thread is detached, charges what their samples left unaccounted for. */
void clock_settle(struct recording *recording);

#endif
