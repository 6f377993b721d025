/* What every store of this process tells of it, beyond its header. */
#ifndef SAMPLER_STORE_PROCESS_FACTS_H
#define SAMPLER_STORE_PROCESS_FACTS_H

#include "base/text.h"

enum process_fact {
    PROCESS_PROGRAM,
    PROCESS_RANK,
    PROCESS_RANKS,
    PROCESS_JOB,
    PROCESS_FAMILY,
    PROCESS_WINDOW_NS,
    PROCESS_FACTS,
};

enum { PROCESS_TEXT_SIZE = 128 };

/* For the stores that are made from now on. "" is none. */
void process_fact_set(enum process_fact fact, const char *value);
const char *process_fact_key(enum process_fact fact);
const char *process_fact_value(enum process_fact fact);

/* A process retitles itself by writing over its first argument, which must lie where the kernel put
 * it: on the first stack, which lasts, and ends in zeros. */
void process_title_watch(const char *first_argument);

/* Adds the title, or nothing while the argument is as it was. */
void process_title_add(struct text *title);

#endif
