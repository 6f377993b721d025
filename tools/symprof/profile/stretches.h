/* Adds up profiles that each hold one stretch of the same processes' lives. */
#ifndef SYMPROF_PROFILE_STRETCHES_H
#define SYMPROF_PROFILE_STRETCHES_H

#include "profile/profile.h"

/* What one of the library's stores measures. */
enum stream { STREAM_CPU, STREAM_WALL, STREAM_HEAP, STREAMS };

/* "cpu", "wall" or "heap". */
const char *stream_name(enum stream stream);

/* Starts zeroed. Each process has one record in it, however many stretches it is in. Time and
 * allocations are summed. What is in use is that of the stretches that end last, among those that
 * have any. */
struct stretch_sum {
    struct profile profile;
    struct key_table records;
    int64_t end_ns, snapshot_ns;
    bool drops_labels; /* keeps only those that every report needs */
};

/* `stretch` is of the sum's stream, and has its time and duration. It may come in any order. */
bool stretch_sum_add(struct stretch_sum *sum, const struct profile *stretch, struct error *error);
/* The same, but faster, and releases `stretch`. */
bool stretch_sum_take(struct stretch_sum *sum, struct profile *stretch, struct error *error);

/* Moves the sum into a zeroed profile, and leaves it empty. */
void stretch_sum_finish(struct stretch_sum *sum, struct profile *profile);

void stretch_sum_release(struct stretch_sum *sum);

/* Of a heap profile. Any other stays as it is. */
void forget_blocks_in_use(struct profile *profile);

#endif
