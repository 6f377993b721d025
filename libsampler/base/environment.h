/* The environment, without getenv and setenv: bash and others replace those with versions that do
 * not work before main. */
#ifndef SAMPLER_BASE_ENVIRONMENT_H
#define SAMPLER_BASE_ENVIRONMENT_H

#include <stdbool.h>

/* NULL if the variable is not set, and always in a set-user-ID or otherwise privileged program. */
const char *environment_get(const char *name);

/* Whether any variable's name begins with `prefix`, in a program that is not privileged. */
bool environment_has_prefix(const char *prefix);

/* What getenv returns, in any program. */
char *environment_value(const char *name);

/* `entry` is NAME=VALUE, and must last. */
void environment_put(char *entry);

#endif
