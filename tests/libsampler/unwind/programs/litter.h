/* Fills the free part of the stack with what could mislead a walk: return addresses that were once
 * true, and frame records that chain them. */
#ifndef WALKER_LITTER_H
#define WALKER_LITTER_H

#include <stdint.h>

void litter_collect(uintptr_t return_address);

/* For a handler that runs on another stack. */
void litter_below(uintptr_t sp);

#endif
