/* The list of functions that were folded into one piece of code. */
#ifndef SYMPROF_PROFILE_SHARERS_H
#define SYMPROF_PROFILE_SHARERS_H

#include <string.h>

#include "util/text.h"

#define SHARER_SEPARATOR "\t"
/* Follows the name of such code. */
#define SHARED_CODE_MARK " (shared code)"

/* Steps through a function's `sharers`, which may be NULL. Interned; NULL after the last. */
static inline const char *next_sharer(const char **list)
{
    if (!*list || !*(*list += strspn(*list, SHARER_SEPARATOR)))
        return NULL;

    size_t length = strcspn(*list, SHARER_SEPARATOR);
    *list += length;
    return intern_bytes(*list - length, length);
}

#endif
