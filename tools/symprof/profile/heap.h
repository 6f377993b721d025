/* The sample types and labels of heap profiles. */
#ifndef SYMPROF_PROFILE_HEAP_H
#define SYMPROF_PROFILE_HEAP_H

#include "profile/profile.h"

/* In the order of libsampler's files. Go has the first four. */
enum heap_type { ALLOC_OBJECTS, ALLOC_SPACE, INUSE_OBJECTS, INUSE_SPACE, PEAK_SPACE, HEAP_TYPES };

const char *heap_type_name(enum heap_type type);
/* HEAP_TYPES for any other. */
enum heap_type heap_type_of(struct value_type type);
/* Its index in the profile, or NO_ID. */
uint32_t index_of_heap_type(const struct profile *profile, enum heap_type type);

/* Adds the types from `first` to `last`, and sets the period. */
void profile_add_heap_types(struct profile *profile, enum heap_type first, enum heap_type last,
                            int64_t interval);
void profile_set_heap_period(struct profile *profile, int64_t interval);

/* Whether the label is one that only blocks have. */
bool is_heap_label(const struct label *label);

#endif
