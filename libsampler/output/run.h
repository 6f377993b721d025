/* Finds this process's place in a run that the environment describes. */
#ifndef SAMPLER_OUTPUT_RUN_H
#define SAMPLER_OUTPUT_RUN_H

#include "output/destination.h"

struct profile_variable {
    const char *name;    /* such as CPUPROFILE */
    const char *suffix;  /* which is added to its value */
    const char *use_pid; /* the variable that asks for the pid in the name */
};

/* For the profile that the variable names. Returns 0 or a negative errno. */
int destination_from_environment(struct destination *destination,
                                 const struct profile_variable *variable);

/* Tells the process's descendants of the run, by a mark in the environment. */
void destination_leave_mark(struct destination *destination);

/* Notes the program's name, title and rank for its stores, before the program can change them. */
void describe_this_process(void);

#endif
