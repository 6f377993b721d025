/* Turns the rows of text heap profiles, which count only the sampled blocks, into samples. */
#ifndef SYMPROF_INPUT_HEAP_ROWS_H
#define SYMPROF_INPUT_HEAP_ROWS_H

#include "profile/profile.h"

struct blocks {
    int64_t count, bytes;
};

struct heap_row {
    struct blocks in_use, allocated;
};

/* Reads "N: BYTES [N: BYTES]". Returns what follows it, without leading blanks, or NULL. */
const char *parse_heap_row(const char *text, struct heap_row *row);

/* Scales by the profile's period, and fills those of Go's four types that the profile has.
 * `thread` may be NULL. */
bool add_heap_row(struct profile *profile, uint32_t stack, struct heap_row row, const char *thread,
                  struct error *error);

#endif
