#ifndef SAMPLER_MODULES_IMPORTS_H
#define SAMPLER_MODULES_IMPORTS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether `name` is in any dynamic symbol of a loaded module other than our own. It takes the
 * loader's lock. */
bool other_module_mentions(const char *name);

/* The same for a whole name, and leaving out the module that holds the address `except` too. */
bool other_module_names(const char *name, uintptr_t except);

#endif
