#include "commands/agent/push/fitting.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>

#include "commands/agent/portable.h"

enum {
    MAX_ROWS = 16000,
    /* Uncompressed. The server takes 4 MiB, but its rate limit never lets more than 2 through. */
    MAX_SIZE = 1536 << 10,
};

struct ranked_sample {
    size_t index;
    double share; /* its largest in any type */
};

static int largest_first(const void *left, const void *right, void *unused)
{
    const struct ranked_sample *a = left, *b = right;

    (void)unused;
    return a->share != b->share ? COMPARE(b->share, a->share) : COMPARE(a->index, b->index);
}

/* The caller frees them. */
static struct ranked_sample *rank_samples(const struct profile *profile)
{
    size_t count = profile->samples.count;
    struct ranked_sample *ranked = xcalloc(count, sizeof(*ranked));

    for (size_t type = 0; type < profile->types.count; type++) {
        double total = 1;

        for (size_t i = 0; i < count; i++)
            total += (double)sample_values(profile, i)[type];
        for (size_t i = 0; i < count; i++)
            ranked[i] = (struct ranked_sample){
                i, fmax(ranked[i].share, (double)sample_values(profile, i)[type] / total)};
    }
    sort_items(ranked, count, sizeof(*ranked), largest_first, NULL);
    return ranked;
}

/* gzip ends with it. */
static size_t inflated_size(struct bytes gzipped)
{
    uint32_t size;

    memcpy(&size, gzipped.data + gzipped.size - sizeof(size), sizeof(size));
    return le32toh(size);
}

static struct bytes fold_all_but(const struct profile *profile, const struct ranked_sample *ranked,
                                 size_t kept)
{
    bool *is_folded = xcalloc(profile->samples.count, sizeof(*is_folded));
    struct profile copy = {0};

    for (size_t i = kept; i < profile->samples.count; i++)
        is_folded[ranked[i].index] = true;
    make_portable(&copy, profile, &(struct portable_rules){.is_folded = is_folded});

    struct bytes bytes = pprof_bytes(&copy);
    profile_release(&copy);
    free(is_folded);
    return bytes;
}

struct bytes fit_profile(const struct profile *profile, size_t *folded)
{
    size_t count = profile->samples.count;
    /* Each label set may get a row for what is folded. */
    size_t kept = count <= MAX_ROWS ? count : MAX_ROWS - key_table_count(&profile->label_sets);
    struct ranked_sample *ranked = rank_samples(profile);
    struct bytes bytes = kept == count ? pprof_bytes(profile) : fold_all_but(profile, ranked, kept);

    while (kept && inflated_size(bytes) > MAX_SIZE) {
        kept = (size_t)(0.9 * (double)kept * MAX_SIZE / (double)inflated_size(bytes));
        free((void *)bytes.data);
        bytes = fold_all_but(profile, ranked, kept);
    }
    free(ranked);
    *folded = count - kept;
    return bytes;
}
