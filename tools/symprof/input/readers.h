/* The readers of each format. Each fills a zeroed profile, which the caller releases also after a
 * failure. Errors do not name the file. */
#ifndef SYMPROF_INPUT_READERS_H
#define SYMPROF_INPUT_READERS_H

#include "profile/profile.h"

/* Limits on one file, stated in docs/symprof.md. */
enum {
    MAX_INPUT_SIZE = 1 << 30,
    MAX_GZIP_RATIO = 200, /* for what inflates to more than GZIP_FREE_SIZE */
    GZIP_FREE_SIZE = 64 << 20,
    MAX_TEXT_RATIO = 200, /* of all names and paths, counted at each use, to the file */
    MAX_STRINGS = 1 << 23,
    MAX_STACK_DEPTH = 100000,
    MAX_INLINE_DEPTH = 1000,
    MAX_SAMPLE_TYPES = 64,
    MAX_LABELS = 256,
    MAX_PROCESSES = 1000000,
};

struct bytes {
    const uint8_t *data;
    size_t size;
};

/* Tells the format from the content, which must be 8-byte aligned. */
bool read_any_format(struct profile *profile, struct bytes input, struct error *error);

/* Replaces `bytes` with what they inflate to, which the caller frees. */
bool gunzip(struct bytes *bytes, struct error *error);

/* Whether all of it is protobuf fields with a string table, or whether it only begins like pprof.
 */
bool is_whole_pprof(struct bytes input);
bool begins_like_pprof(struct bytes input);
bool read_pprof(struct profile *profile, struct bytes input, struct error *error);

/* gperftools' binary format. */
bool is_legacy(struct bytes input);
bool read_legacy(struct profile *profile, struct bytes input, struct error *error);

bool is_folded(struct bytes input);
bool read_folded(struct profile *profile, struct bytes input, struct error *error);

/* Takes the next line, without its ending or the blanks around it, off the front of `text`. */
struct bytes take_line(struct bytes *text);

/* Whether a mapping of this name holds anonymous code, as profilers and the kernel name it. */
bool is_anonymous_path(const char *path);

static inline bool check_depth(uint64_t depth, struct error *error)
{
    return depth <= MAX_STACK_DEPTH ||
           fail(error, "a stack is deeper than the limit of %d frames", MAX_STACK_DEPTH);
}

#endif
