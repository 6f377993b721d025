/* Finds the extent of a function whose symbol has no size, as is usual in assembly. */
#ifndef SYMPROF_SYMBOLS_UNSIZED_H
#define SYMPROF_SYMBOLS_UNSIZED_H

#include "symbols/symbol_table.h"

/* Those of the last room that was asked for. Starts zeroed. */
struct unsized_functions {
    struct extent room;
    struct range_index index;
    symbol_list symbols;
};

/* `room` is the stretch around the address that no sized symbol or unwind data covers. */
bool unsized_find(struct unsized_functions *found, struct symbol_table *table,
                  const struct elf_file *binary, struct extent room, uint64_t address,
                  struct symbol *symbol);
void unsized_release(struct unsized_functions *found);

#endif
