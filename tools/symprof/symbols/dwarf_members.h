/* Finds the member of a variable that lies at an address. */
#ifndef SYMPROF_SYMBOLS_DWARF_MEMBERS_H
#define SYMPROF_SYMBOLS_DWARF_MEMBERS_H

#include "symbols/dwarf_tree.h"

struct member_query {
    uint64_t variable; /* its address */
    bool may_be_in_function;

    /* Both are replaced if the variable is found: the offset by what remains after the path. */
    uint64_t offset;
    const char *path; /* such as ".shards[3].mutex" */
};

/* A path names no member of a language's own library, and ends at the start of a lock. */
void dwarf_find_members(Dwarf *dwarf, struct dwarf_tree *tree, struct member_query *queries,
                        size_t count);

#endif
