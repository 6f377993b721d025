/* What DWARF calls a function, and where it says that code comes from. */
#ifndef SYMPROF_SYMBOLS_DWARF_NAMES_H
#define SYMPROF_SYMBOLS_DWARF_NAMES_H

#include <elfutils/libdw.h>

#include "profile/profile.h"
#include "symbols/range_index.h"

enum { MAX_DIE_DEPTH = 1024 };

/* Caches for one module. Starts zeroed. */
struct dwarf_names {
    struct line_prefetch *prefetch; /* not owned; may be NULL */
    struct key_table path_index, function_index, parent_index;
    ARRAY(const char *) paths;
    ARRAY(struct function) functions;
    ARRAY(struct range_index) children; /* of a parent: the offsets that each child spans */
};

/* For a subprogram or an inlined call. `name` is whole: see short_names.h. `system_name` is the
 * linkage name, or else the same. Both are "" if unknown. */
struct function dwarf_names_function(struct dwarf_names *names, Dwarf_Die *die);

/* The part of that work which needs no line table. Returns the index in `functions`. */
uint32_t dwarf_names_add_function(struct dwarf_names *names, Dwarf_Die *die);

/* The full interned path for an entry of a unit's file table, which may be NULL. */
const char *dwarf_names_path(struct dwarf_names *names, Dwarf_Die *unit, const char *entry);

/* The path that DW_AT_decl_file or DW_AT_call_file refers to, or "". Takes NULL too. */
const char *dwarf_names_file(struct dwarf_names *names, Dwarf_Attribute *attribute);

/* The value of a numeric attribute, or 0. */
int64_t dwarf_number(Dwarf_Die *die, unsigned attribute);

void dwarf_names_release(struct dwarf_names *names);

#endif
