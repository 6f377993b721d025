#include "symbols/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* libiberty declares its own xcalloc and the like, so util/alloc.h cannot be included here. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbols/clones.h"
#include "symbols/demangle_cxx.h"
#include "symbols/demangle_fortran.h"
#include "util/text.h"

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

bool demangle_is_rust(const char *symbol)
{
    return (starts_with(symbol, "_R") && symbol[2] && strchr("CIMNXY", symbol[2])) ||
           demangle_is_legacy_rust(symbol);
}

static const char *demangle_function(const char *symbol)
{
    /* Rust first: its legacy symbols are valid C++ ones too. */
    char *name = demangle_is_rust(symbol) ? rust_demangle(symbol, DMGL_NO_OPTS) : NULL;
    if (!name && (starts_with(symbol, "_Z") || starts_with(symbol, "_GLOBAL_")))
        name = demangle_cxx(symbol, false);
    return name ? intern_owned(name) : demangle_fortran(symbol);
}

/* The symbol of the function that the code was written in. `region` gets a suffix, or "". */
static const char *source_symbol(const char *symbol, const char **region)
{
    *region = "";
    if (!strchr(symbol, '.') || demangle_is_legacy_rust(symbol))
        return symbol;
    symbol = symbol_without_clone_suffix(symbol);
    const char *suffix = find_region_suffix(symbol);
    if (!suffix)
        return symbol;
    *region = suffix;
    return intern_bytes(symbol, (size_t)(suffix - symbol));
}

const char *demangle(const char *symbol)
{
    if (*symbol != '_' && !starts_with(symbol, "MAIN__"))
        return NULL;
    const char *region, *name = demangle_function(source_symbol(symbol, &region));
    char *joined;
    if (!name || !*region)
        return name;
    return asprintf(&joined, "%s%s", name, region) < 0 ? NULL : intern_owned(joined);
}

const char *demangle_parameters(const char *symbol)
{
    if (!starts_with(symbol, "_Z") || demangle_is_legacy_rust(symbol))
        return intern("");
    const char *region;
    symbol = source_symbol(symbol, &region);
    const char *name = demangle_function(symbol);
    char *whole = name ? demangle_cxx(symbol, true) : NULL;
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
