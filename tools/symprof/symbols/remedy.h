/* Sets a mapping's status, and the sentence that tells the user how to get its names. */
#ifndef SYMPROF_SYMBOLS_REMEDY_H
#define SYMPROF_SYMBOLS_REMEDY_H

#include "symbols/module.h"

void explain_missing_module(struct mapping *mapping, const struct search_failure *failure);
/* For a module without a build id whose file is newer than the profile. */
void explain_changed_module(struct mapping *mapping);
void explain_unnamed_code(struct mapping *mapping, const struct module *module);

#endif
