/* The code map of this process. */
#ifndef SAMPLER_UNWIND_OWN_CODE_H
#define SAMPLER_UNWIND_OWN_CODE_H

#include "modules/own_modules.h"
#include "unwind/rules.h"

HIDDEN extern struct rule_cache own_rules;

static ALWAYS_INLINE struct code_map own_code(void)
{
    return (struct code_map){&own_modules, &own_rules};
}

#endif
