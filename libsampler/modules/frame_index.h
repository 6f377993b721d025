#ifndef SAMPLER_MODULES_FRAME_INDEX_H
#define SAMPLER_MODULES_FRAME_INDEX_H

#include "dwarf/eh_frame.h"

/* Indexes a program's .eh_frame where the linker has not, as with plain `gcc -static`. Leaves
 * `tables` alone on failure. */
void frame_index_build(struct eh_tables *tables, const char *path, uintptr_t bias);

#endif
