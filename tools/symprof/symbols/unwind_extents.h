/* Where functions start and end, by .eh_frame, which stripping leaves in place. */
#ifndef SYMPROF_SYMBOLS_UNWIND_EXTENTS_H
#define SYMPROF_SYMBOLS_UNWIND_EXTENTS_H

#include "symbols/elf_file.h"

/* Fills and sorts an empty index. */
void unwind_extents_read(const struct elf_file *file, struct range_index *extents);

#endif
