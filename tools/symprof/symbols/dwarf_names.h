/* What DWARF calls a function, and where it says that code comes from. */
#ifndef SYMPROF_SYMBOLS_DWARF_NAMES_H
#define SYMPROF_SYMBOLS_DWARF_NAMES_H

#include "profile/profile.h"
#include "symbols/dwarf_tree.h"

struct described_function {
    /* `name` is whole: see short_names.h. `system_name` is the linkage name, or else the same. Both
     * are "" if unknown. */
    struct function function;
    bool outranks_symbol; /* its symbol is a compiler's invention, such as MAIN__ */
    Dwarf_Die place;      /* says which file it is in */
};

/* Caches for one module. Starts zeroed. */
struct dwarf_names {
    struct line_prefetch *prefetch; /* not owned; may be NULL */
    struct dwarf_tree tree;
    struct key_table path_index, function_index;
    ARRAY(const char *) paths;
    ARRAY(struct described_function) functions;
};

/* For a subprogram or an inlined call. The result lasts until the next call. */
const struct described_function *dwarf_names_function(struct dwarf_names *names, Dwarf_Die *die);

/* The part of that work which needs no line table. Returns the index in `functions`. */
uint32_t dwarf_names_add_function(struct dwarf_names *names, Dwarf_Die *die);

/* The full interned path for an entry of a unit's file table, which may be NULL. */
const char *dwarf_names_path(struct dwarf_names *names, Dwarf_Die *unit, const char *entry);

/* The path that DW_AT_decl_file or DW_AT_call_file refers to, or "". Takes NULL too. */
const char *dwarf_names_file(struct dwarf_names *names, Dwarf_Attribute *attribute);

void dwarf_names_release(struct dwarf_names *names);

#endif
