/* Adds files to one side of a profile, each once, and each process with its earlier parts. */
#ifndef SYMPROF_INPUT_LOADER_H
#define SYMPROF_INPUT_LOADER_H

#include "input/options.h"
#include "input/run_counter.h"
#include "profile/merge.h"

struct loader {
    struct profile *sum;
    const struct input_options *options;
    bool of_base;
    struct merge_rules rules;
    struct run_counter *runs;
    bool no_children;
    struct key_table taken; /* the files that are, or will be, in the sum */
    /* The processes that have parts, each one's place in the sum, and the parts added so far. */
    struct key_table writers, parts;
    ARRAY(uint32_t) writer_ids;
    const char *kept_span; /* of a base of kept rounds, such as " from A to B"; or NULL */
    size_t done, total;
    struct error *error;
};

/* Returns whether the file is new. NAME and NAME.live are one, however their folder is spelled. */
bool loader_take(struct loader *loader, const char *path);
bool loader_has_taken(const struct loader *loader, const char *path);

/* Adds what was read from `path`, and releases it. */
bool loader_add(struct loader *loader, struct profile *file, const char *path);

void loader_release(struct loader *loader);

/* The process that wrote a profile, if libsampler did and it belongs to a run. */
const struct process *writer_of(const struct profile *profile);

#endif
