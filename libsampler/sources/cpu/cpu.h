/* The source of CPU time. */
#ifndef SAMPLER_SOURCES_CPU_CPU_H
#define SAMPLER_SOURCES_CPU_CPU_H

#include "sources/source.h"

HIDDEN extern const struct source cpu_source;

#endif
