/* Runs libiberty's C++ demangler on symbols of any length, in bounded space. */
#ifndef SYMPROF_SYMBOLS_DEMANGLE_CXX_H
#define SYMPROF_SYMBOLS_DEMANGLE_CXX_H

#include <stdbool.h>

/* Without a return type. The caller frees the result, which is NULL for a symbol that is invalid or
 * beyond the limits. */
char *demangle_cxx(const char *symbol, bool with_parameters);

#endif
