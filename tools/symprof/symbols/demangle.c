#include "symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

/* libiberty declares its own xcalloc and the like, so util/alloc.h cannot be included here. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "util/text.h"

enum { CXX_STYLE = DMGL_ANSI | DMGL_RET_DROP };
enum { RUST_HASH_DIGITS = 16 };

bool demangle_is_legacy_rust(const char *symbol)
{
    if (!starts_with(symbol, "_ZN"))
        return false;
    for (const char *at = symbol; (at = strstr(at, "17h"));) {
        at += strlen("17h");
        if (strspn(at, "0123456789abcdef") == RUST_HASH_DIGITS && at[RUST_HASH_DIGITS] == 'E')
            return true;
    }
    return false;
}

const char *demangle(const char *symbol)
{
    /* Rust first: its legacy symbols are valid C++ ones too. */
    char *name = starts_with(symbol, "_R") || demangle_is_legacy_rust(symbol)
                     ? rust_demangle(symbol, DMGL_NO_OPTS)
                     : NULL;
    if (!name)
        name = cplus_demangle_v3(symbol, CXX_STYLE);
    return name ? intern_owned(name) : NULL;
}

const char *demangle_parameters(const char *symbol)
{
    const char *name = demangle(symbol);
    char *whole = name && !demangle_is_legacy_rust(symbol)
                      ? cplus_demangle_v3(symbol, CXX_STYLE | DMGL_PARAMS)
                      : NULL;
    if (!whole)
        return intern("");
    char *clone = strstr(whole, " [clone ");
    if (clone)
        *clone = '\0';
    const char *parameters =
        intern(starts_with(whole, name) ? whole + strlen(name) : strrchr(whole, '('));
    free(whole);
    return parameters;
}
