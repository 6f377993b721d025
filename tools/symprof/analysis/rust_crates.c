#include "analysis/rust_crates.h"

#include <string.h>

#include "symbols/demangle.h"
#include "util/text.h"

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The crate that begins the first path in the text, as in "<&mut app::Row". */
static const char *first_crate(const char *text)
{
    static const char *const standard[] = {
        "std",        "core",         "alloc",       "hashbrown", "compiler_builtins",
        "std_detect", "panic_unwind", "panic_abort", "__rustc"};
    const char *end = text ? strstr(text, "::") : NULL, *start = end;

    if (!end)
        return NULL;
    while (start > text && strchr(IDENTIFIER, start[-1]))
        start--;

    const char *crate = intern_bytes(start, (size_t)(end - start));
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (strcmp(crate, standard[i]) == 0)
            return NULL;
    return *crate ? crate : NULL;
}

const char *rust_crate_of(const struct function *function)
{
    if (!demangle_is_rust(function->system_name))
        return NULL;

    const char *crate = first_crate(function->name);
    return crate || *function->name != '<' ? crate : first_crate(strstr(function->name, " as "));
}

bool is_standard_rust(const struct function *function)
{
    if (demangle_is_rust(function->system_name))
        return !rust_crate_of(function);
    return starts_with(function->name, "__rust_") || starts_with(function->name, "__rdl_") ||
           starts_with(function->name, "__rg_");
}
