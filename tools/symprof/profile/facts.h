/* The facts that libsampler records about a process, to and from text. */
#ifndef SYMPROF_PROFILE_FACTS_H
#define SYMPROF_PROFILE_FACTS_H

#include "profile/profile.h"

/* Hidden comments in which --proto keeps what pprof has no field for. Their fields are separated
 * by tabs. Other tools may renumber a profile, so each that holds an id can be checked. */
#define SAVED_PROCESS "#symprof.process=" /* KEY=VALUE facts */
#define SAVED_MAPPING "#symprof.mapping=" /* id, start, is main, process, status, remedy */
#define SAVED_SHARERS "#symprof.sharers=" /* a function's id, and those that share its code */
#define SAVED_ALIAS "#symprof.alias="     /* a function's id, and that of the one it is a part of */
#define SAVED_SOURCE "#symprof.source="   /* the CRC-32 of a source file's lines, and its path */
#define SAVED_MARKS "#symprof.marks=" /* a function's first line, its line marks, and its path */
/* Put before either of the last two, if it is about the base of a comparison. */
#define SAVED_OF_BASE "#symprof.base"
#define SAVED_BASE_NAME "#symprof.base_name=" /* what the headline calls the base */

/* What follows `prefix` in a comment about that side; NULL for any other comment. */
const char *side_comment(const char *comment, const char *prefix, bool of_base);

/* Beyond any date or duration, and small enough that two can be added. */
#define MAX_FACT (INT64_MAX / 2)

/* A process of which nothing is known. */
struct process unknown_process(void);

/* Takes in tab-separated KEY=VALUE pairs, skipping unknown keys and bad numbers. */
void process_parse_facts(struct process *process, const char *text);

/* The reverse, as an interned string. */
const char *process_format_facts(const struct process *process);

/* Fills in what is unknown of `process` from `other`. */
void process_inherit_facts(struct process *process, const struct process *other);

/* The elapsed time of one side's runs, in which processes and ranks that ran together count once.
 */
int64_t profile_elapsed_ns(const struct profile *profile, bool of_base);

/* Sets its sampled_ns and stackless_ns, from a profile of time that is its alone. */
void add_up_time(struct process *process, const struct profile *profile);

/* These give each sample the labels that it lacks. A negative rank is none. */
void label_with_rank(struct profile *profile, int64_t rank);
void label_with_process(struct profile *profile, const struct process *process);

#endif
