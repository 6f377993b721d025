#ifndef SAMPLER_MODULES_IMPORTS_H
#define SAMPLER_MODULES_IMPORTS_H

#include <stdbool.h>

/* Whether `name` is in any dynamic symbol of a loaded module other than our own. It takes the
 * loader's lock. */
bool other_module_mentions(const char *name);

#endif
