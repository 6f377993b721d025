#include "analysis/other_names.h"

#include "profile/sharers.h"
#include "symbols/jit_names.h"
#include "symbols/short_names.h"

/* A C++ or Rust symbol holds the names of many types, which a pattern must not match by chance. */
static bool is_readable_symbol(const char *symbol)
{
    struct jit_name unused;

    return !starts_with(symbol, "_Z") && !starts_with(symbol, "_R") &&
           (!strpbrk(symbol, "<(") || parse_jit_label(symbol, &unused));
}

const char *next_other_name(const struct profile *profile, uint32_t id, struct other_names *names)
{
    if (!names->has_begun && id != NO_ID) {
        const struct function *function = &profile->functions.items[id];

        *names = (struct other_names){.has_begun = true, .sharers = function->sharers};
        if (function->system_name != function->name && is_readable_symbol(function->system_name))
            return function->system_name;
    }

    const char *name = names->pending;

    names->pending = NULL;
    if (!name && (name = next_sharer(&names->sharers)))
        names->pending = short_name(name);
    return name;
}
