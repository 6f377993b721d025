/* After "heap_v2/INTERVAL" come the totals, and then each "@ ADDRESSES" with its counts. Counts are
 * a line "t*: COUNTS", and one "tN: COUNTS" for each thread. Among the totals, a name may follow.
 */
#include "input/jemalloc.h"

#include <stdlib.h>

#include "input/heap_rows.h"
#include "input/stack_text.h"
#include "profile/heap.h"
#include "util/text.h"

#define HEADING "heap_v2/"
#define ALL_THREADS "t*"

enum { DEPTH_LIMIT = 128 };

struct jemalloc_reader {
    struct stack_text text;
    int64_t interval;
    struct key_table threads; /* those with names, numbered as `names` is */
    string_list names;
    uint32_t stack; /* NO_ID among the totals */
    /* The present stack's sum, which counts only if no thread's line follows. */
    struct heap_row sum;
    bool has_sum;
};

bool is_jemalloc(struct bytes input)
{
    return begins_with(stack_text_heading(input), HEADING);
}

static bool end_stack(struct jemalloc_reader *reader, struct error *error)
{
    bool has_sum = reader->has_sum;

    reader->has_sum = false;
    return !has_sum || add_heap_row(reader->text.profile, reader->stack, reader->sum, NULL, error);
}

static void read_total(struct jemalloc_reader *reader, const char *thread, struct heap_row row,
                       const char *name)
{
    struct profile *profile = reader->text.profile;

    /* Allocations are counted only with prof_accum:true. */
    if (!profile->types.count)
        profile_add_heap_types(profile, row.allocated.count ? ALLOC_OBJECTS : INUSE_OBJECTS,
                               INUSE_SPACE, reader->interval);
    if (*name &&
        key_table_add(&reader->threads, thread, strlen(thread), NULL) == reader->names.count)
        ARRAY_PUSH(reader->names, intern(name));
}

static bool read_counts(struct jemalloc_reader *reader, const char *line, struct error *error)
{
    const char *colon = *line == 't' ? strchr(line, ':') : NULL;
    struct heap_row row;
    const char *name = colon ? parse_heap_row(colon + 1, &row) : NULL;

    if (!name)
        return fail(error, "a line of a jemalloc profile must be \"@ ADDRESSES\" or \"THREAD: "
                           "COUNT: BYTES [COUNT: BYTES]\"");

    const char *thread = intern_bytes(line, (size_t)(colon - line));
    if (reader->stack == NO_ID) {
        read_total(reader, thread, row, name);
        return true;
    }
    reader->sum = row;
    reader->has_sum = strcmp(thread, ALL_THREADS) == 0;

    uint32_t id = key_table_find(&reader->threads, thread, strlen(thread));
    return reader->has_sum || add_heap_row(reader->text.profile, reader->stack, row,
                                           id == NO_ID ? thread : reader->names.items[id], error);
}

static bool read_lines(struct jemalloc_reader *reader, struct error *error)
{
    struct stack_text *text = &reader->text;
    const char *line = stack_text_next(text);
    char *end = NULL;

    if (line && starts_with(line, HEADING))
        reader->interval = strtoll(line + strlen(HEADING), &end, 10);
    if (!end || *end || reader->interval < 1 || reader->interval >= INT64_MAX / 2)
        return fail(error, HEADING " must be followed by the sampling interval in bytes");
    while ((line = stack_text_next(text)) && (*line != '@' || text->profile->types.count)) {
        if (*line != '@'
                ? !read_counts(reader, line, error)
                : !end_stack(reader, error) ||
                      !stack_text_add_stack(text, line + 1, DEPTH_LIMIT, &reader->stack, error))
            return false;
    }
    if (!text->profile->types.count)
        return fail(error, "the totals, \"" ALL_THREADS ": COUNT: BYTES [COUNT: BYTES]\", must "
                           "follow the first line");
    return end_stack(reader, error);
}

bool read_jemalloc(struct profile *profile, struct bytes input, struct error *error)
{
    struct jemalloc_reader reader = {.stack = NO_ID};

    stack_text_open(&reader.text, profile, input);

    bool ok = read_lines(&reader, error);
    key_table_release(&reader.threads);
    free((void *)reader.names.items);
    return stack_text_close(&reader.text, ok, error);
}
