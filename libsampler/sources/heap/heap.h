/* sources/heap/ samples what the program allocates. It is part of libsampler_heap alone, and runs
 * inside malloc and free: so it allocates nothing, and keeps errno.
 *
 *   wrapper -> countdown.c -> events.c -> blocks.c, counters.c -> the store */
#ifndef SAMPLER_SOURCES_HEAP_HEAP_H
#define SAMPLER_SOURCES_HEAP_HEAP_H

#include "sources/heap/upkeep.h"
#include "sources/source.h"

extern const struct source heap_source;

/* Call it once, before any start. `settings` must last. */
void heap_configure(const struct heap_settings *settings);

/* Under the control lock: makes the store if there is none yet, and brings it up to date. */
void heap_refresh(void);

/* Tells the present store and all later ones. The first text for each stays, and must last. */
void heap_note_fact(enum heap_fact fact, const char *text);

#endif
