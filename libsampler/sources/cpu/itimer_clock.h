/* The process-wide ITIMER_PROF, as gperftools uses it. */
#ifndef SAMPLER_SOURCES_CPU_ITIMER_CLOCK_H
#define SAMPLER_SOURCES_CPU_ITIMER_CLOCK_H

#include "sources/ticks/sampler.h"

HIDDEN extern const struct clock itimer_clock;

#endif
