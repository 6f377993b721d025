/* Names for PLT stubs, which have no symbols: a stub is called after the function whose address
 * the loader puts in the slot that it jumps through. */
#ifndef SYMPROF_SYMBOLS_PLT_H
#define SYMPROF_SYMBOLS_PLT_H

#include "symbols/symbol_table.h"

#define PLT_SUFFIX "@plt"

/* Starts zeroed, and is read when an address first falls in it. */
struct plt {
    bool is_read;
    struct range_index stubs;
    ARRAY(const char *) targets; /* for each stub, or NULL */
};

/* The stub that holds the address, named as in "malloc@plt". */
bool plt_find(struct plt *plt, const struct elf_file *file, const struct symbol_table *symbols,
              uint64_t address, struct symbol *symbol);
void plt_release(struct plt *plt);

#endif
