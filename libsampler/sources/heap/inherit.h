/* A forked child holds its parent's blocks. It keeps the table that lists them, and the parent's
 * store that their tallies point into, until it makes a store of its own. Most children exec first,
 * so fork itself copies nothing. Use it as a careful holder of the heap lock, or in a lone child.
 */
#ifndef SAMPLER_SOURCES_HEAP_INHERIT_H
#define SAMPLER_SOURCES_HEAP_INHERIT_H

#include <stdbool.h>
#include <stdint.h>

/* In the child, before the parent's store is dropped. */
void inherit_at_fork(void);

bool inherit_is_pending(void);

/* Counts what is still held as in use, in counters that are marked as inherited. */
void inherit_into_store(void);

/* How much that was. */
uint64_t inherited_bytes(void);

/* Gives up the parent's store, if it is still there. */
void inherit_end(void);

#endif
