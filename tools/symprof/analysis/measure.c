#include "analysis/measure.h"

#include <string.h>

#include "util/text.h"

static const struct {
    const char *type;
    struct measure measure;
} known[] = {
    {"alloc_objects", {HEAP_ALLOCATED, true, .noun = "the allocations"}},
    {"alloc_space", {HEAP_ALLOCATED, false, .noun = "the memory allocated"}},
    {"inuse_objects", {HEAP_IN_USE, true, .noun = "the blocks in use"}},
    {"inuse_space", {HEAP_IN_USE, false, .noun = "the memory in use"}},
    {"peak_space", {HEAP_AT_PEAK, false, .noun = "the memory at the peak"}},
    /* pprof's names, where a profile has only what is in use. */
    {"objects", {HEAP_IN_USE, true, .noun = "the blocks in use"}},
    {"space", {HEAP_IN_USE, false, .noun = "the memory in use"}},
    {"page-faults", {.noun = "the page faults"}},
    {"major-faults", {.noun = "the major faults"}},
    {"context-switches", {.noun = "the context switches"}},
    {"cycles", {.noun = "the cycles"}},
    {"instructions", {.noun = "the instructions"}},
    {"cache-misses", {.noun = "the cache misses"}},
    {"branch-misses", {.noun = "the branch misses"}},
    {"contentions", {.is_contention = true, .noun = "the contentions"}},
    {"delay", {.is_contention = true, .noun = "the delay"}},
};

struct measure measure_of(struct value_type type)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(type.type, known[i].type) == 0)
            return known[i].measure;
    return (struct measure){.noun = "the time"};
}

uint32_t find_extent_type(const struct profile *profile, enum heap_extent extent,
                          bool counts_blocks)
{
    for (uint32_t i = 0; i < profile->types.count; i++) {
        struct measure measure = measure_of(profile->types.items[i]);

        if (measure.heap == extent && measure.counts_blocks == counts_blocks)
            return i;
    }
    return NO_ID;
}

uint32_t find_sample_type(const struct profile *profile, const char *name)
{
    struct measure wanted = measure_of((struct value_type){name, ""});

    for (uint32_t i = (uint32_t)profile->types.count; i-- > 0;)
        if (strcmp(name, profile->types.items[i].type) == 0 ||
            strcmp(name, intern_format("%u", i)) == 0)
            return i;
    return wanted.heap ? find_extent_type(profile, wanted.heap, wanted.counts_blocks) : NO_ID;
}

static const char *how_to_record(const char *name)
{
    if (measure_of((struct value_type){name, ""}).heap)
        return ". symprof record --heap records it";
    if (strcmp(name, "wall") == 0)
        return ". symprof record --wall records it";
    return strcmp(name, "cpu") == 0 ? ". symprof record records it" : "";
}

bool fail_for_type(const struct profile *profile, const char *flag, const char *name,
                   struct error *error)
{
    return fail(error, "--%s: the profile has only %s%s",
                flag ? flag : intern_format("sample_index=%s", name), profile_type_names(profile),
                how_to_record(name));
}
