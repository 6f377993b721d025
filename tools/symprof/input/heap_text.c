/* The heading is "heap profile: TOTALS @ KIND/INTERVAL", and each row "COUNTS @ ADDRESSES". */
#include "input/heap_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "input/heap_rows.h"
#include "input/stack_text.h"
#include "profile/heap.h"
#include "util/text.h"

#define HEADING "heap profile:"
#define ROW_FORM "\"COUNT: BYTES [COUNT: BYTES] @"

#define GROWTH "These are the stacks at which the allocator took more memory from the system."
#define FRAGMENTATION "These are the blocks that keep the allocator from reusing memory."

static const struct kind {
    const char *name;
    int interval_divisor; /* 0 if the rows are exact */
    /* A kind that is sampled may have fewer types. */
    enum heap_type first_type, last_type;
    size_t depth_limit;
    const char *comment;
} kinds[] = {
    {"heapprofile", 0, ALLOC_OBJECTS, INUSE_SPACE, 32, NULL},
    {"heap_v2", 1, ALLOC_OBJECTS, INUSE_SPACE, 31, NULL},
    {"heapz_v2", 1, ALLOC_OBJECTS, INUSE_SPACE, 0, NULL},
    {"heap", 2, ALLOC_OBJECTS, INUSE_SPACE, 32, NULL},
    {"growth", 0, ALLOC_OBJECTS, ALLOC_SPACE, 30, GROWTH},
    {"growthz", 0, ALLOC_OBJECTS, ALLOC_SPACE, 0, GROWTH},
    {"fragmentation", 0, INUSE_OBJECTS, INUSE_SPACE, 0, FRAGMENTATION},
    {"fragmentationz", 0, INUSE_OBJECTS, INUSE_SPACE, 0, FRAGMENTATION},
};

bool is_heap_text(struct bytes input)
{
    return begins_with(stack_text_heading(input), HEADING);
}

/* Returns what follows the "@", or NULL. */
static const char *parse_row(const char *line, struct heap_row *row)
{
    const char *rest = parse_heap_row(line, row);

    return rest && *rest == '@' ? rest + 1 + strspn(rest + 1, " \t") : NULL;
}

/* A sampler that does not count allocations leaves zeros there, or repeats what is in use. */
static bool counts_allocations(struct heap_row totals)
{
    return totals.allocated.count && (totals.allocated.count != totals.in_use.count ||
                                      totals.allocated.bytes != totals.in_use.bytes);
}

static void add_types(struct profile *profile, const struct kind *kind, struct heap_row totals,
                      int64_t interval)
{
    if (!kind->interval_divisor) {
        profile_add_heap_types(profile, kind->first_type, kind->last_type, 1);
    } else {
        profile_add_heap_types(profile,
                               counts_allocations(totals) ? kind->first_type : INUSE_OBJECTS,
                               kind->last_type, interval / kind->interval_divisor);
        if (!interval)
            profile_add_comment(profile,
                                "The file gives no sampling interval, so its figures are "
                                "not scaled. For tcmalloc, set TCMALLOC_SAMPLE_PARAMETER.");
    }
    if (kind->comment)
        profile_add_comment(profile, kind->comment);
}

static const struct kind *read_heading(struct stack_text *text, struct heap_row *totals,
                                       struct error *error)
{
    const char *line = stack_text_next(text);
    const char *name =
        line && starts_with(line, HEADING) ? parse_row(line + strlen(HEADING), totals) : NULL;

    if (!name) {
        fail(error, "\"" HEADING "\" must be followed by " ROW_FORM " KIND\"");
        return NULL;
    }

    size_t length = strcspn(name, "/");
    char *end = NULL;
    int64_t interval = name[length] ? strtoll(name + length + 1, &end, 10) : 0;
    bool is_valid = !end || (!*end && interval >= 0 && interval < INT64_MAX / 2);

    for (const struct kind *kind = kinds; is_valid && kind < kinds + COUNT_OF(kinds); kind++) {
        if (strlen(kind->name) == length && starts_with(name, kind->name)) {
            add_types(text->profile, kind, *totals, interval);
            return kind;
        }
    }
    fail(error, "'%.40s' is no known kind of heap profile, such as heapprofile or heap_v2/524288",
         name);
    return NULL;
}

static bool read_rows(struct stack_text *text, struct error *error)
{
    struct heap_row totals, row;
    const struct kind *kind = read_heading(text, &totals, error);
    double listed = 0;

    if (!kind)
        return false;
    for (const char *line; (line = stack_text_next(text));) {
        const char *addresses = parse_row(line, &row);
        uint32_t stack;

        if (!addresses)
            return fail(error, "a row of a heap profile must be " ROW_FORM " ADDRESSES\"");
        if (kind->last_type == ALLOC_SPACE)
            row.allocated = row.in_use;
        if (!stack_text_add_stack(text, addresses, kind->depth_limit, &stack, error) ||
            !add_heap_row(text->profile, stack, row, NULL, error))
            return false;
        listed += (double)row.in_use.bytes;
    }
    if (listed < (double)totals.in_use.bytes)
        profile_add_comment(text->profile,
                            intern_format("Rows are missing: they hold %.0f of the %" PRId64
                                          " bytes in the file's first line. Old versions of "
                                          "gperftools cut a dump at 1 MiB.",
                                          listed, totals.in_use.bytes));
    return true;
}

bool read_heap_text(struct profile *profile, struct bytes input, struct error *error)
{
    struct stack_text text;

    stack_text_open(&text, profile, input);
    return stack_text_close(&text, read_rows(&text, error), error);
}
