/* What --locks, --stalls and the closing message of record share. */
#ifndef SYMPROF_VIEWS_TEXT_WAIT_TEXT_H
#define SYMPROF_VIEWS_TEXT_WAIT_TEXT_H

#include <stdio.h>

#include "analysis/waits.h"

/* How many of a list's entries the options ask for. */
size_t entries_shown(const struct report *report, size_t count);
/* Says so if some were left out. */
void print_entries_left(size_t left, const char *what, FILE *out);

void print_stack(const struct report *report, const call_path *stack, FILE *out);

/* One line each, with its share of `whole`. */
void print_waiters(const struct report *report, const activity_list *waiters, int64_t whole,
                   FILE *out);
void print_holders(const struct report *report, const struct holders *holders, int64_t whole,
                   FILE *out);

/* Each of these writes one line. */
void print_lock_summary(const struct report *report, const struct contended_lock *lock, FILE *out);
void print_series_summary(const struct stall_series *series, const char *noun, FILE *out);

/* Seconds since the run began, as --from takes them. */
const char *moment_text(int64_t time_ns);

#endif
