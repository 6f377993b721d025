/* Finds the function that one of clang's OpenMP regions was written in. clang puts regions at the
 * top of the unit, and numbers them through the whole file. */
#ifndef SYMPROF_SYMBOLS_DWARF_REGIONS_H
#define SYMPROF_SYMBOLS_DWARF_REGIONS_H

#include "symbols/dwarf_tree.h"

struct region_origin {
    Dwarf_Die function;
    bool has_other_instances; /* of the same template, which the region may as well belong to */
    size_t number;            /* among the function's regions, from 0 */
};

/* False if this is no such region, or its function is unknown. */
bool dwarf_find_region_origin(Dwarf_Die *region, struct region_origin *origin);

#endif
