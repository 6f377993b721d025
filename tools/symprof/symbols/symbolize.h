/* Gives names to addresses. */
#ifndef SYMPROF_SYMBOLS_SYMBOLIZE_H
#define SYMPROF_SYMBOLS_SYMBOLIZE_H

#include "profile/profile.h"
#include "symbols/options.h"

/* Sets the lines of each location that has a mapping and no lines yet, and the status and remedy
 * of its mapping. A location that cannot be named is left without lines, or, where its function's
 * extent is known, gets a function called MODULE+0xOFFSET. Also shortens the mangled names that a
 * profile came with. */
void symbolize(struct profile *profile, const struct symbol_options *options);

#endif
