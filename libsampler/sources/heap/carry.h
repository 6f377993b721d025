/* Gives a heap whose store is full its next part. A counter must last as long as its blocks, so all
 * that is in use, or was at the peak, is carried over. The full part keeps what was allocated. Use
 * it as a careful holder of the heap lock. */
#ifndef SAMPLER_SOURCES_HEAP_CARRY_H
#define SAMPLER_SOURCES_HEAP_CARRY_H

#include <stdbool.h>

/* For a profile that begins. */
void carry_begin(void);

/* For each stack that finds the store full. Returns whether the store is now another, or gone. */
bool carry_to_next_part(void);

#endif
