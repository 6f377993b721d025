/* When each run and each process on one side of a profile began and ended, by the timeline's clock.
 * Only records of time count, and the programs that one process ran are one life. */
#ifndef SYMPROF_PROFILE_LIVES_H
#define SYMPROF_PROFILE_LIVES_H

#include "profile/profile.h"
#include "util/moments.h"

struct life {
    size_t run;               /* in `runs` */
    struct period period;     /* with all its events */
    int64_t dropped_until_ns; /* or -1 */
    uint32_t record;          /* one of its records; NO_ID for samples of no known process */
};

struct run_life {
    int64_t number;       /* its RUN_LABEL, or 0 */
    int64_t origin_ns;    /* -1 if none of its processes kept a timeline */
    struct period period; /* of those of its processes that are here */
};

struct lives {
    ARRAY(struct run_life) runs;
    ARRAY(struct life) processes;
    /* Indices into `processes`. NO_ID for the other side, and for the heap's samples. A heap record
     * has the life of its process, if that has one. */
    uint32_t *of_record, *of_sample;
};

void lives_find(struct lives *lives, const struct profile *profile, bool of_base);
void lives_release(struct lives *lives);

/* Of one record, by its own facts. */
struct period period_of_record(const struct process *record);

#endif
