/* Moves about the tree of DIEs in the ways that libdw does not. */
#ifndef SYMPROF_SYMBOLS_DWARF_TREE_H
#define SYMPROF_SYMBOLS_DWARF_TREE_H

#include <elfutils/libdw.h>

#include "symbols/range_index.h"
#include "util/key_table.h"

enum { MAX_DIE_DEPTH = 1024, MAX_ANCESTORS = 128 };

/* A cache for one module. Starts zeroed. */
struct dwarf_tree {
    struct key_table parent_index;
    ARRAY(struct range_index) children; /* of a parent: the offsets that each child spans */
    struct key_table lambda_index;
    string_list lambda_names;
};

/* The DIEs around one, outermost first, without the unit. */
struct ancestry {
    size_t count;
    Dwarf_Die dies[MAX_ANCESTORS];
};

void dwarf_tree_ancestry(struct dwarf_tree *tree, Dwarf_Die *die, struct ancestry *ancestry);
void dwarf_tree_release(struct dwarf_tree *tree);

/* How many of the ancestors lead up to and include the innermost function. 0 if there is none. An
 * OpenMP region is taken as a part of the function around it. */
size_t ancestry_up_to_function(struct ancestry *ancestry);

/* The DIE that stands in the function's own scope. */
Dwarf_Die dwarf_declaration_of(Dwarf_Die die);

/* An attribute's value, which may come from the declaration; or else 0, or NULL. */
int64_t dwarf_number(Dwarf_Die *die, unsigned attribute);
const char *dwarf_text(Dwarf_Die *die, unsigned attribute);
/* The linkage name without the suffix of a clone, or "". Interned. */
const char *dwarf_symbol(Dwarf_Die *die);

bool dwarf_is_class(Dwarf_Die *die);

#define FOR_EACH_CHILD(child, parent) \
    for (int end = dwarf_child(parent, &(child)); !end; end = dwarf_siblingof(&(child), &(child)))

#endif
