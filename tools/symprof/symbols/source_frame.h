/* Where an address is in the source. */
#ifndef SYMPROF_SYMBOLS_SOURCE_FRAME_H
#define SYMPROF_SYMBOLS_SOURCE_FRAME_H

#include "profile/profile.h"

/* Strings are interned, and "" when unknown. */
struct source_frame {
    struct function function;
    const char *file;
    int64_t line;
    bool outranks_symbol; /* the function's name is better than any symbol's */
};

/* The innermost inlined function first, the physical one last. */
typedef ARRAY(struct source_frame) source_frames;

#endif
