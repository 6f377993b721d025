/* output/ is file names, writing and messages. All of it is signal-safe but run.c.
 *
 * This is where a profile goes, and which run (process tree) it belongs to. */
#ifndef SAMPLER_OUTPUT_DESTINATION_H
#define SAMPLER_OUTPUT_DESTINATION_H

#include "base/text.h"
#include "store/recording.h"

struct destination {
    uint64_t run;
    bool is_root;        /* the run's first profile, which takes the plain name */
    bool follows_exec;   /* an earlier program in this process has already said what was wrong */
    bool has_pid_suffix; /* even though it is the root */
    size_t name_length;  /* of `base`, without a rank */
    char base[PATH_MAX]; /* absolute, since the host may change its directory */
    char mark[PATH_MAX + MAX_NAME_SUFFIX]; /* what run.c puts in the environment, or empty */
};

/* A new run under that name. This and add_absolute_path return 0 or a negative errno. */
int destination_for_name(struct destination *destination, const char *name);

/* Completes the name. Returns `base`, to which a rank may still be added. */
struct text destination_add_suffix(struct destination *destination, const char *suffix);

int add_absolute_path(struct text *path, const char *name);

/* Devices and the like have no folder where live files and descendants' profiles could go. */
bool path_has_no_neighbours(const char *path);

#endif
