/* Makes C++ and Rust names short enough to read, yet keeps different functions apart. */
#ifndef SYMPROF_SYMBOLS_SHORT_NAMES_H
#define SYMPROF_SYMBOLS_SHORT_NAMES_H

#include "profile/profile.h"

/* Without long or nested template arguments: sort<int> stays, and a vector's size is
 * std::vector::size. Interned. */
const char *short_name(const char *whole_name);

/* Whether a function's `sharers` differ in template arguments alone. */
bool are_instances_of_one(const char *sharers);

/* Shortens the whole names of the functions from `first_new` on, and those that a profile brought
 * mangled. Where two would then be equal, both keep as many arguments as tell them apart. */
void shorten_names(struct profile *profile, size_t first_new);

#endif
