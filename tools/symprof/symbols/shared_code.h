/* Tells functions that a compiler or linker folded into one from mere aliases of one function. */
#ifndef SYMPROF_SYMBOLS_SHARED_CODE_H
#define SYMPROF_SYMBOLS_SHARED_CODE_H

#include "symbols/dwarf_index.h"
#include "symbols/symbol_table.h"

/* The `sharers` of the function that starts at this address, or NULL. `dwarf` may be NULL. */
const char *find_sharers(struct symbol_table *table, struct dwarf_index *dwarf, uint64_t start);

#endif
