/* Numbers the lambdas of a function in the order of the source. gcc's DWARF gives them no number,
 * and clang's symbols one that runs through the whole file. */
#ifndef SYMPROF_SYMBOLS_DWARF_LAMBDAS_H
#define SYMPROF_SYMBOLS_DWARF_LAMBDAS_H

#include "symbols/dwarf_tree.h"

/* How gcc spells every lambda among template arguments. */
#define UNNUMBERED_LAMBDA "<lambda("

bool dwarf_is_lambda(Dwarf_Die *type);

/* "{lambda#2}", or "{lambda}" for one that is in no function. */
const char *dwarf_lambda_name(struct dwarf_tree *tree, Dwarf_Die *type);

/* The name of a template's instance, with the lambdas among its arguments numbered if possible. */
const char *dwarf_number_lambda_arguments(struct dwarf_tree *tree, Dwarf_Die *instance,
                                          const char *name);

#endif
