/* A profile as other tools' servers need it: every frame has a name, every string is valid UTF-8 of
 * a bounded length, ids run in order, no label's key repeats, and symprof's facts are left out. */
#ifndef SYMPROF_COMMANDS_AGENT_PORTABLE_H
#define SYMPROF_COMMANDS_AGENT_PORTABLE_H

#include "input/parsing.h"

#define FRAME_FOLDED "[folded: small stacks]"

/* Zeros change nothing. */
struct portable_rules {
    bool drops_addresses; /* and mangled names, so that only names and lines tell frames apart */
    size_t max_depth;     /* the middle of a deeper stack becomes FRAME_OMITTED */
    const char *const *dropped_labels; /* their keys, and then NULL */
    /* Of each sample: whether FRAME_FOLDED takes the place of its stack. */
    const bool *is_folded;
};

/* `copy` starts zeroed. */
void make_portable(struct profile *copy, const struct profile *original,
                   const struct portable_rules *rules);

/* Gzipped pprof, whose data the caller frees. */
struct bytes pprof_bytes(const struct profile *profile);

#endif
