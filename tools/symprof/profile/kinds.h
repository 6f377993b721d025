/* A profile may hold two kinds of data about the same processes: their time, and their heap. Each
 * sample and each record is of one kind, and a sample has zeros for the other kind's types. */
#ifndef SYMPROF_PROFILE_KINDS_H
#define SYMPROF_PROFILE_KINDS_H

#include "profile/profile.h"

enum kind { TIME_KIND, HEAP_KIND, KINDS };

/* All that is not of the heap counts as time. */
enum kind kind_of_type(struct value_type type);

static inline enum kind kind_of_record(const struct process *process)
{
    return is_heap_record(process) ? HEAP_KIND : TIME_KIND;
}

/* The default among a kind's types, or NO_ID if the profile has none of them. */
uint32_t default_type_of_kind(const struct profile *profile, enum kind kind);

/* Gives `sum` the types that it has once `part` is added: those that both have, and a kind that
 * only one has if their records may yet show that they are of one run. */
bool merge_types(struct profile *sum, const struct profile *part, struct error *error);

/* Once all files are merged: removes a kind that some run lacks. Fails if that leaves none. */
bool keep_whole_kinds(struct profile *profile, struct error *error);

bool has_value_of_kind(const struct profile *profile, size_t sample, enum kind kind);

/* Removes the sample types, samples and records of the other kind. */
void keep_kind(struct profile *profile, enum kind kind);

#endif
