/* Takes apart the labels that runtimes give to generated code, so that a function is one row
 * whatever tier compiled it and wherever in its file it stands. */
#ifndef SYMPROF_SYMBOLS_JIT_NAMES_H
#define SYMPROF_SYMBOLS_JIT_NAMES_H

#include "profile/profile.h"

/* Strings are interned. What is unknown is "" or 0. */
struct jit_name {
    const char *name; /* such as "JS:parse (app.js)" */
    const char *file;
    int64_t line, column;
    bool is_anonymous; /* only its place tells which it is */
};

/* False unless the label is V8's, LuaJIT's or .NET's. */
bool parse_jit_label(const char *label, struct jit_name *parsed);

/* Renames each function that such a label names. The label stays as its system name. */
void simplify_jit_names(struct profile *profile);

#endif
