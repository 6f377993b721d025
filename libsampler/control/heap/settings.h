/* The heap profiler's settings from the environment. docs/settings.md lists them. */
#ifndef SAMPLER_CONTROL_HEAP_SETTINGS_H
#define SAMPLER_CONTROL_HEAP_SETTINGS_H

#include "sources/heap/upkeep.h"

struct heap_options {
    struct heap_settings source; /* but for its function */
    bool writes_dumps;           /* by itself: at the intervals, and at exit */
    bool removes_old_dumps;
};

/* Each bad value gets a message and the default. */
void heap_options_read(struct heap_options *options);

#endif
