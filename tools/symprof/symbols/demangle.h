/* C++, Rust and Fortran symbols as their source would spell them. */
#ifndef SYMPROF_SYMBOLS_DEMANGLE_H
#define SYMPROF_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

/* With scopes and template arguments, but without a return type or parameters. Interned, and NULL
 * if the symbol is not mangled. */
const char *demangle(const char *symbol);

bool demangle_is_rust(const char *symbol);
/* Such a symbol lacks a generic function's type arguments, and ends in a hash instead. */
bool demangle_is_legacy_rust(const char *symbol);

/* What sets an overload apart from its namesakes, as in "(int) const"; or "". Interned. */
const char *demangle_parameters(const char *symbol);

#endif
