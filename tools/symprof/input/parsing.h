/* What the readers of all formats share. Each reader fills a zeroed profile, which the caller
 * releases also after a failure. Errors do not name the file. */
#ifndef SYMPROF_INPUT_PARSING_H
#define SYMPROF_INPUT_PARSING_H

#include <string.h>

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

/* Takes the next line, without its ending, off the front of `text`. */
struct bytes take_whole_line(struct bytes *text);
struct bytes without_blanks(struct bytes text);

/* Takes the next line, without its ending or the blanks around it, off the front of `text`. */
struct bytes take_line(struct bytes *text);

static inline bool begins_with(struct bytes text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline struct bytes without_byte_order_mark(struct bytes text)
{
    static const char mark[] = "\xef\xbb\xbf";

    return begins_with(text, mark)
               ? (struct bytes){text.data + strlen(mark), text.size - strlen(mark)}
               : text;
}

/* Whether a mapping of this name holds anonymous code, as profilers and the kernel name it. */
bool is_anonymous_path(const char *path);

static inline bool check_depth(uint64_t depth, struct error *error)
{
    return depth <= MAX_STACK_DEPTH ||
           fail(error, "a stack is deeper than the limit of %d frames", MAX_STACK_DEPTH);
}

#endif
