#ifndef SAMPLER_SOURCES_TICKS_HANDLER_H
#define SAMPLER_SOURCES_TICKS_HANDLER_H

#include "sources/ticks/sampler.h"

/* The handler to install for the sampling signal. It must run with every signal blocked. */
signal_handler *sampling_handler(void);

/* Whether one of our clocks sent this signal to the calling thread. */
bool signal_is_ours(const siginfo_t *info);

/* Signals of this origin carry no ticker's address, and are that part's from now on, for good: a
 * last one can arrive after its clock has stopped. */
void handler_expect(enum tick_origin origin, enum thread_part part);

#endif
