#include "symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

/* libiberty declares its own xcalloc and the like, so util/alloc.h cannot be included here. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "util/text.h"

enum { CXX_STYLE = DMGL_ANSI | DMGL_RET_DROP };
enum { RUST_HASH_LENGTH = 17 }; /* "h" and 16 hex digits, before the closing "E" */

static bool demangle_rust(const char *symbol, struct source_name *result)
{
    char *name = rust_demangle(symbol, DMGL_NO_OPTS);
    if (!name)
        return false;
    result->name = intern_owned(name);
    const char *end = strrchr(symbol, 'E');
    if (starts_with(symbol, "_ZN") && end && end - symbol > RUST_HASH_LENGTH)
        result->hash = intern_bytes(end - RUST_HASH_LENGTH, RUST_HASH_LENGTH);
    return true;
}

struct source_name demangle(const char *symbol)
{
    struct source_name result = {intern(symbol), intern(""), false};
    /* Rust first: its legacy symbols are valid C++ ones too. */
    if (symbol[0] == '_' && !demangle_rust(symbol, &result)) {
        char *name = cplus_demangle_v3(symbol, CXX_STYLE);
        if (name)
            result.name = intern_owned(name);
    }
    result.is_mangled = strcmp(result.name, symbol) != 0;
    return result;
}

const char *demangle_parameters(const char *symbol)
{
    struct source_name source = demangle(symbol);
    char *whole = source.is_mangled && !*source.hash
                      ? cplus_demangle_v3(symbol, CXX_STYLE | DMGL_PARAMS)
                      : NULL;
    if (!whole)
        return intern("");
    char *clone = strstr(whole, " [clone ");
    if (clone)
        *clone = '\0';
    const char *parameters =
        intern(starts_with(whole, source.name) ? whole + strlen(source.name) : strrchr(whole, '('));
    free(whole);
    return parameters;
}
