/* Adds what is seen of the target to a profile. */
#ifndef SYMPROF_OUTSIDE_TALLY_H
#define SYMPROF_OUTSIDE_TALLY_H

#include "outside/kernel_symbols.h"
#include "outside/options.h"
#include "outside/stacks.h"
#include "outside/tasks.h"

struct tally {
    const struct outside_options *options;
    struct profile profile;
    struct process common_facts;
    struct kernel_symbols kernel;
    ARRAY(struct record_sums) sums; /* for each of the profile's processes */
    int64_t epoch_offset_ns;        /* from CLOCK_MONOTONIC to the date */
    size_t shown_threads, stack_bytes;
    size_t events; /* of the timeline, with those that have been overwritten */
    int64_t dropped_until_ns;
};

/* `tally` starts zeroed, apart from `kernel`. */
void tally_begin(struct tally *tally, const struct outside_options *options);

/* Adds the file to the profile, and returns its mapping. */
uint32_t tally_mapping(struct tally *tally, struct code_file *file);

/* These give ids of stacks. */
uint32_t tally_stack(struct tally *tally, struct traced_process *process,
                     const struct user_stack *user, struct call_chain kernel);
uint32_t tally_bare_stack(struct tally *tally, const char *pseudo_frame);

struct charge {
    struct traced_process *process;
    struct traced_thread *thread; /* may be NULL */
    uint32_t stack;
    const char *mode;        /* NULL where it is not known */
    const struct wait *wait; /* NULL on a core */
    int64_t count, weight, end_ns;
    bool continues; /* the thread has not run since its last charge */
};

void tally_charge(struct tally *tally, const struct charge *charge);

/* Brings the record of the process's present program up to date, if it has one. */
void tally_update_record(struct tally *tally, struct traced_process *process, const char *end,
                         int64_t now_ns);

/* Gives the process a record though it has no time, and returns that. */
struct process *tally_record_of(struct tally *tally, struct traced_process *process);

/* Call it before the profile is read. */
void tally_complete(struct tally *tally);

void tally_release(struct tally *tally);

#endif
