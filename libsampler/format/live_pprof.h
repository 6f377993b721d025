/* Turns a live store into pprof. The library writes profiles with it, and symprof reads live files
 * with it, so it trusts nothing in the image and tolerates a writer that is still adding to it. */
#ifndef SAMPLER_FORMAT_LIVE_PPROF_H
#define SAMPLER_FORMAT_LIVE_PPROF_H

#include "base/buffer.h"
#include "format/live.h"

/* Appends an uncompressed profile.proto to `out`. `image` is 8-byte aligned; only the part in use
 * is read, so map the file, which may be sparse. Returns NULL, or a phrase that says what is wrong.
 */
const char *live_to_pprof(const void *image, size_t size, struct byte_buffer *out);

/* Takes what has been written so far, so that a large profile is never in memory as a whole. */
struct pprof_drain {
    void (*take)(void *target, const struct byte_buffer *piece);
    void *target;
};

/* What the writer knows, and the store does not say. */
struct pprof_ending {
    enum live_end end;
    const char *const *comments; /* NULL, or a list that ends in NULL */
};

/* The same, with that ending. `out` is left with what `drain` has not taken. */
const char *live_to_pprof_ending(const void *image, size_t size, const struct pprof_ending *ending,
                                 const struct pprof_drain *drain, struct byte_buffer *out);

#endif
