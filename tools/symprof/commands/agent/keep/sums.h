/* Writes sums of many rounds, so that a report of a day reads a hundred files and not thousands. */
#ifndef SYMPROF_COMMANDS_AGENT_KEEP_SUMS_H
#define SYMPROF_COMMANDS_AGENT_KEEP_SUMS_H

#include <stdint.h>

/* A sum holds the rounds that start in one multiple of this many rounds' time. */
enum { ROUNDS_IN_SHORT_SUM = 60, ROUNDS_IN_LONG_SUM = 360 };

/* Those that a stream's folder lacks, up to the start of the round that is not yet written. */
void write_missing_sums(const char *folder, int64_t round_ns, int64_t until_ns);

#endif
