/* Charges the time that waiters lost to what the lock's holder was doing. */
#ifndef SYMPROF_ANALYSIS_HOLDERS_H
#define SYMPROF_ANALYSIS_HOLDERS_H

#include "analysis/activities.h"

/* Starts zeroed. */
struct holder_tally {
    struct key_table debtor_index, overlap_index;
    ARRAY(struct debtor) debtors;
    ARRAY(struct overlap) overlaps;
    int64_t unknown;
    struct weighted_sample heaviest_unknown;
};

/* Counts time that a sample spent waiting. */
void tally_lost_time(struct holder_tally *tally, const struct wait_context *context,
                     struct weighted_sample waiter);
/* Tells when some of that time was spent. */
void tally_wait(struct holder_tally *tally, const struct wait_context *context,
                const struct unbroken_wait *wait);

/* Releases the tally. With `needs_events`, a holder's work at other times counts for nothing. */
struct holders find_holders(struct holder_tally *tally, const struct wait_context *context,
                            bool needs_events);

#endif
