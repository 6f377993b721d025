/* C++ and Rust symbols as their source would spell them. */
#ifndef SYMPROF_SYMBOLS_DEMANGLE_H
#define SYMPROF_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

/* Strings are interned. */
struct source_name {
    const char *name; /* with scopes and template arguments, without a return type */
    const char *hash; /* all that tells instances apart in Rust's legacy mangling, or "" */
    bool is_mangled;
};

/* A symbol that is not mangled is its own name. */
struct source_name demangle(const char *symbol);

/* What sets an overload apart from its namesakes, as in "(int) const"; or "". Interned. */
const char *demangle_parameters(const char *symbol);

#endif
