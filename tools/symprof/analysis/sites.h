/* The places in the code that stacks pass through: one for each line of each location. */
#ifndef SYMPROF_ANALYSIS_SITES_H
#define SYMPROF_ANALYSIS_SITES_H

#include "analysis/line_match.h"
#include "profile/profile.h"

enum side { SIDE_NEW = 1, SIDE_BASE = 2 };

struct site {
    uint32_t location;
    uint32_t function; /* or NO_ID */
    const char *name;  /* the function's, set apart from its namesakes; or "[module]" */
    const char *function_name, *function_file;
    const char *file; /* of the line */
    const char *module;
    int64_t line;
    enum line_match match;
    const struct line *recorded; /* the file and line before any matching; NULL if it has none */
    bool is_inlined;
    uint8_t sides; /* where its location occurs */
};

struct sites {
    ARRAY(struct site) all;
    uint32_t *first; /* location i has the sites from first[i] up to first[i + 1] */
};

/* A stack of site ids, leaf first. */
typedef ARRAY(uint32_t) site_stack;

void sites_build(struct sites *sites, const struct profile *profile);
void sites_expand(const struct sites *sites, const struct profile *profile, uint32_t stack,
                  site_stack *out);
/* For each site, its cumulative cost on those sides, in one of the types. The caller frees it. */
double *site_costs(const struct sites *sites, const struct profile *profile, unsigned sides,
                   size_t type);
void sites_release(struct sites *sites);

/* A mapping's file, or else what is known in its place. */
const char *module_path(const struct profile *profile, uint32_t mapping);
/* What stands for a module's code that has no name, such as "[libz.so.1]". */
const char *name_of_unnamed(const char *module);

#endif
