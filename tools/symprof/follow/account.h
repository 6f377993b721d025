/* How much has been taken of each stack of one store. Stacks are known by their content, so that an
 * account holds for the live file, for the profile that replaces it, and for a later symprof. */
#ifndef SYMPROF_FOLLOW_ACCOUNT_H
#define SYMPROF_FOLLOW_ACCOUNT_H

#include "follow/cursor.h"

struct account_entry {
    uint64_t key; /* 0 in an empty slot */
    int64_t sums[SUMS];
};

/* A journal stores this as it is. */
struct account_totals {
    uint64_t store; /* see store_id */
    uint64_t place; /* see place_in_parts */
    int64_t cpu_ns, sampled_ns;
    int64_t is_closed; /* its writer has ended or moved on, and that has been told */
};

struct account {
    struct account_totals totals;
    struct account_entry *slots;
    size_t slot_count, entry_count;

    int64_t read_ns;   /* when it was last read, from the Unix epoch; 0 if never */
    uint64_t version;  /* rises with each change */
    unsigned absences; /* readings in a row that found no file of it */

    /* For the journal. */
    bool is_changed, lists_changes;
    ARRAY(uint64_t) changed_keys;
};

/* All accounts. Starts zeroed. */
struct accounts {
    ARRAY(struct account *) list; /* by store */
    bool lists_changes;
    ARRAY(uint64_t) removed; /* stores, if it does */
};

/* The same for each file of one store, and for no other. */
uint64_t store_id(const struct process *process);
/* The same for the stores that a process has had under that number. */
uint64_t place_in_parts(const struct process *process, int64_t part);

/* NULL if there is none. */
struct account *accounts_find(const struct accounts *accounts, uint64_t store);
/* Opens one if there is none. */
struct account *accounts_get(struct accounts *accounts, uint64_t store);
void accounts_remove(struct accounts *accounts, uint64_t store);
void accounts_forget_changes(struct accounts *accounts);
void accounts_release(struct accounts *accounts);

/* Adds an entry of zeros if there is none. */
struct account_entry *account_entry(struct account *account, uint64_t key);

/* Enters the samples of one process. If they are `whole`, rather than gains, it first takes out of
 * them what the account already has. */
void account_enter(struct account *account, struct profile *profile, bool whole);

#endif
