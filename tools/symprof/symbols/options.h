/* Where to look for binaries and debug information, besides the usual places. */
#ifndef SYMPROF_SYMBOLS_OPTIONS_H
#define SYMPROF_SYMBOLS_OPTIONS_H

#include "util/alloc.h"

struct symbol_options {
    string_list debug_files;
    const char *symbol_path;      /* NULL when not given */
    struct module_cache *modules; /* NULL to close each module once it is named */
};

#endif
