/* Sorts a pprof file's comments into libsampler's facts, what --proto saved, and plain ones. */
#ifndef SYMPROF_INPUT_PPROF_COMMENTS_H
#define SYMPROF_INPUT_PPROF_COMMENTS_H

#include "input/id_map.h"
#include "input/titles.h"
#include "profile/profile.h"

/* Starts zeroed. */
struct pprof_comments {
    bool has_facts; /* libsampler wrote the file, and its process is the profile's first */
    struct id_map saved_mappings; /* the file's id, to an index of `mappings` */
    ARRAY(struct mapping) mappings;
    struct key_table aliases; /* the file's function ids, numbered as `originals` is */
    ARRAY(uint64_t) originals;
    struct id_map shared_functions; /* the file's id, to an index of `sharers` */
    string_list sharers;
    struct key_table fingerprinted; /* a mapping's id and start, numbered as `fingerprints` is */
    ARRAY(uint64_t) fingerprints;
    title_changes titles;
};

void pprof_comments_add(struct pprof_comments *comments, struct profile *profile, const char *text);

/* Restores what was saved about the mapping with this id, if anything. */
void pprof_comments_restore(const struct pprof_comments *comments, const struct profile *profile,
                            uint64_t id, struct mapping *mapping);

/* The id of the function that this one is an alias of, or 0. */
uint64_t pprof_comments_original(const struct pprof_comments *comments, uint64_t function);

/* The `sharers` of the function with this id. The name guards against ids that pprof changed. */
const char *pprof_comments_sharers(const struct pprof_comments *comments, uint64_t id,
                                   const char *name);

/* For a file with facts: adds to its process what only the samples tell, and labels them with
 * it. */
void pprof_comments_complete(struct pprof_comments *comments, struct profile *profile);

void pprof_comments_release(struct pprof_comments *comments);

#endif
