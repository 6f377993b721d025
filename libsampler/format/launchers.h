/* How launchers of parallel jobs tell a process its rank. */
#ifndef SAMPLER_FORMAT_LAUNCHERS_H
#define SAMPLER_FORMAT_LAUNCHERS_H

#include <stdbool.h>
#include <stddef.h>

/* The first two are decimal numbers. Each is "" if unknown. */
struct job_place {
    const char *rank, *ranks, *job;
};

/* `get` is like getenv. A process that is alone in its job has no rank. */
struct job_place find_job_place(const char *(*get)(const char *name));

#endif
