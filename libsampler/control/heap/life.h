/* control/heap/ is the heap profiler's start, dumps and end, in libsampler_heap alone.
 *
 * This is what happens as the process starts and exits: HEAPPROFILE and its kin. */
#ifndef SAMPLER_CONTROL_HEAP_LIFE_H
#define SAMPLER_CONTROL_HEAP_LIFE_H

#include "output/destination.h"

/* Starts the profile of HEAPPROFILE, if that is set. Other libraries' constructors run before ours
 * and allocate, so malloc comes here too. Only the first call does anything. */
void heap_start_from_environment(void);

/* Reads the heap's settings, once. Call it without the control lock, once the library is prepared.
 */
void heap_prepare(void);

/* Under the control lock. Returns 0 or a negative errno, with a message. */
int heap_start(const struct destination *destination, const char *name);

#endif
