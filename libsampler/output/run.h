/* Where a profile goes, and which run (process tree) it belongs to. */
#ifndef SAMPLER_OUTPUT_RUN_H
#define SAMPLER_OUTPUT_RUN_H

#include "sigsafe/recording.h"

struct place {
    uint64_t run;
    uint64_t process_birth;
    bool is_root;        /* the run's first profile, which takes the plain name */
    bool follows_exec;   /* an earlier program in this process has already said what was wrong */
    bool has_pid_suffix; /* even though it is the root */

    char base[PATH_MAX]; /* absolute, since the host may change its directory */
};

/* A new run under a name that the program gave. These return 0 or a negative errno. */
int place_for_name(struct place *place, const char *name);

/* This process's place under CPUPROFILE. Leaves a mark in the environment for its descendants. */
int place_from_environment(struct place *place, const char *name);

#endif
