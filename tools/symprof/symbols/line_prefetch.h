/* Has other threads parse the line tables that are about to be needed, which is half the work of
 * naming addresses. libdw is not thread-safe, so each thread has a handle of its own on the file;
 * a table that is parsed no longer changes, and any thread may then read it. */
#ifndef SYMPROF_SYMBOLS_LINE_PREFETCH_H
#define SYMPROF_SYMBOLS_LINE_PREFETCH_H

#include <elfutils/libdw.h>

#include "util/key_table.h"

/* `units` holds the offsets (Dwarf_Off) of unit DIEs in the order of need, and is taken over. */
struct line_prefetch *line_prefetch_start(Dwarf *dwarf, struct key_table *units);

/* The DIE to ask for a unit's lines and files: its twin that has them parsed, or else itself.
 * `prefetch` may be NULL. */
Dwarf_Die line_prefetch_unit(struct line_prefetch *prefetch, Dwarf_Die *unit);

/* Ends the life of the twins and their tables. Takes NULL too. */
void line_prefetch_release(struct line_prefetch *prefetch);

#endif
