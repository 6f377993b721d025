#include "profile/heap.h"

#include <string.h>

#include "util/text.h"

static const struct value_type heap_types[HEAP_TYPES] = {
    {"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"},
    {"inuse_space", "bytes"},   {"peak_space", "bytes"},
};

const char *heap_type_name(enum heap_type type)
{
    return heap_types[type].type;
}

enum heap_type heap_type_of(struct value_type type)
{
    enum heap_type found = 0;

    while (found < HEAP_TYPES && strcmp(type.type, heap_types[found].type) != 0)
        found++;
    return found;
}

uint32_t index_of_heap_type(const struct profile *profile, enum heap_type type)
{
    for (uint32_t i = 0; i < profile->types.count; i++)
        if (heap_type_of(profile->types.items[i]) == type)
            return i;
    return NO_ID;
}

void profile_set_heap_period(struct profile *profile, int64_t interval)
{
    profile->period_type = (struct value_type){intern("space"), intern("bytes")};
    profile->period = interval;
}

void profile_add_heap_types(struct profile *profile, enum heap_type first, enum heap_type last,
                            int64_t interval)
{
    for (enum heap_type type = first; type <= last; type++)
        profile_add_type(profile, heap_types[type].type, heap_types[type].unit);
    profile->default_type = intern(heap_type_name(last < INUSE_SPACE ? last : INUSE_SPACE));
    profile_set_heap_period(profile, interval);
}

bool is_heap_label(const struct label *label)
{
    static const char *const keys[] = {LABEL_BYTES, LABEL_INTERVAL, LABEL_KIND, LABEL_INHERITED};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(label->key, keys[i]) == 0)
            return true;
    return false;
}
