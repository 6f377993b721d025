/* Finds this process's place in a run that the environment describes. */
#ifndef SAMPLER_OUTPUT_RUN_H
#define SAMPLER_OUTPUT_RUN_H

#include "output/destination.h"

/* For the profile that `variable`, such as CPUPROFILE, names. Leaves a mark in the environment for
 * the process's descendants. Returns 0 or a negative errno. */
int destination_from_environment(struct destination *destination, const char *variable);

/* Notes the program's name, title and rank for its stores, before the program can change them. */
void describe_this_process(void);

#endif
