/* What decides how a frame looks, in the page and in the flame graph alike. */
#ifndef SYMPROF_VIEWS_FRAME_STYLE_H
#define SYMPROF_VIEWS_FRAME_STYLE_H

#include "analysis/report.h"
#include "views/options.h"

/* The last two are the flame graph's own: waiting, and a set of stacks such as one program's. */
enum frame_kind { KIND_NATIVE, KIND_JIT, KIND_KERNEL, KIND_PSEUDO, KIND_BLOCKED, KIND_GROUP };

enum frame_kind node_kind(const struct node *node);

/* The file names of the modules, costliest first. */
struct module_ranking {
    string_list names;
    uint32_t *node_ranks; /* NO_ID for a node in no module */
};

void rank_modules(struct module_ranking *ranking, const struct report *report);
void module_ranking_release(struct module_ranking *ranking);

/* A sample's cost, with a negative value counted as the base's even if the file does not say so. */
struct cost drawn_cost(const struct report_sample *sample);

/* The name of the program, or else of the profile. */
const char *report_title(const struct report *report, const struct view_options *options);

#endif
