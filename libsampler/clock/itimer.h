/* The process-wide ITIMER_PROF, as gperftools uses it. */
#ifndef SAMPLER_CLOCK_ITIMER_H
#define SAMPLER_CLOCK_ITIMER_H

#include <stdint.h>

void itimer_start(int64_t period_ns);
void itimer_stop(void);

#endif
