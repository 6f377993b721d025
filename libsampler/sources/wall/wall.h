/* The source of elapsed time. The watcher looks at every thread once a period, and signals none. */
#ifndef SAMPLER_SOURCES_WALL_WALL_H
#define SAMPLER_SOURCES_WALL_WALL_H

#include "sources/source.h"

HIDDEN extern const struct source wall_source;

#endif
