#include "input/heap_rows.h"

#include <inttypes.h>
#include <stdio.h>

#include "input/stack_text.h"
#include "profile/heap.h"
#include "util/numbers.h"
#include "util/text.h"

const char *parse_heap_row(const char *text, struct heap_row *row)
{
    int length = 0;

    /* NOLINTNEXTLINE(cert-err34-c): the widths rule out overflow. */
    sscanf(text, SCAN_NUMBER " :" SCAN_NUMBER " [" SCAN_NUMBER " :" SCAN_NUMBER " ] %n",
           &row->in_use.count, &row->in_use.bytes, &row->allocated.count, &row->allocated.bytes,
           &length);
    return length ? text + length : NULL;
}

/* A block of s bytes is sampled with probability 1 - exp(-s / interval). */
static bool scale(struct blocks *blocks, int64_t interval, struct error *error)
{
    if (interval <= 1 || !blocks->bytes)
        return true;
    if (!blocks->count || (blocks->count < 0) != (blocks->bytes < 0))
        return fail(error, "%" PRId64 " blocks cannot hold %" PRId64 " bytes", blocks->count,
                    blocks->bytes);

    double chance = -expm1(-(double)blocks->bytes / (double)blocks->count / (double)interval);
    blocks->count = saturating_round((double)blocks->count / chance);
    blocks->bytes = saturating_round((double)blocks->bytes / chance);
    return true;
}

static uint32_t add_labels(struct profile *profile, struct heap_row row, const char *thread)
{
    const char *none = intern(""), *bytes = intern("bytes");
    struct blocks sized = row.in_use.count ? row.in_use : row.allocated;
    struct label labels[3];
    size_t count = 0;

    labels[count++] = (struct label){intern(LABEL_BYTES), none, bytes,
                                     sized.count ? sized.bytes / sized.count : 0};
    if (profile->period > 1)
        labels[count++] = (struct label){intern(LABEL_INTERVAL), none, bytes, profile->period};
    if (thread)
        labels[count++] = (struct label){intern(LABEL_THREAD), intern(thread), none, 0};
    return profile_add_labels(profile, labels, count);
}

bool add_heap_row(struct profile *profile, uint32_t stack, struct heap_row row, const char *thread,
                  struct error *error)
{
    struct sample sample = {.stack = stack, .labels = add_labels(profile, row, thread)};

    if (!scale(&row.in_use, profile->period, error) ||
        !scale(&row.allocated, profile->period, error))
        return false;

    int64_t values[] = {row.allocated.count, row.allocated.bytes, row.in_use.count,
                        row.in_use.bytes};
    return profile_add_sample(profile, sample, &values[heap_type_of(profile->types.items[0])],
                              error);
}
