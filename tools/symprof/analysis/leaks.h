/* What is still in use, by the line of the user's code that asked for it. */
#ifndef SYMPROF_ANALYSIS_LEAKS_H
#define SYMPROF_ANALYSIS_LEAKS_H

#include "analysis/caller_tree.h"

struct leak {
    /* Its cost is in the report's type. Where no frame is the user's, it is the innermost one; for
     * the runtimes' blocks, it has only a name, which says what they are for. */
    struct caller place;
    double counterpart;  /* the blocks if that type is bytes, and the reverse */
    const char *through; /* the library function that the line called for most of it, or NULL */
    int64_t through_weight;
};

typedef ARRAY(struct leak) leak_list;

/* Each list has the largest first, and nothing that cancels in a comparison. */
struct leaks {
    leak_list of_program, of_runtimes;
    struct leak program_total;
    bool has_counterparts;
};

/* The report's type must count what is in use. */
struct leaks find_leaks(const struct report *report);
void leaks_release(struct leaks *leaks);

#endif
