/* What the functions in which threads wait on a futex are known to wait for. */
#ifndef SYMPROF_ANALYSIS_WAIT_RULES_H
#define SYMPROF_ANALYSIS_WAIT_RULES_H

#include "profile/wait_labels.h"

enum wait_rule_traits {
    PARKS_THREAD = 1 << 0,   /* the futex is the thread's own, and says nothing about the lock */
    IS_PROVISIONAL = 1 << 1, /* a caller may know better */
    NOT_IN_GLIBC = 1 << 2,
    ON_SECOND_WORD = 1 << 3, /* the futex lies 4 bytes into the lock */
    IS_GIL = 1 << 4,
};

struct wait_rule {
    const char *pattern; /* of a function's name, for fnmatch */
    enum wait_kind kind;
    unsigned reach; /* it counts only among so many of the innermost physical frames */
    unsigned traits;
    const char *why_no_holder; /* of a lock */
    const char *callee;        /* if not NULL, a pattern that an inner frame must match */
};

#define GIL_NAME "GIL"

/* The rule that decides for a wait with this stack and LABEL_WAIT_ON, or NULL. */
const struct wait_rule *find_wait_rule(const struct profile *profile, uint32_t stack,
                                       const char *lock);

/* Whether the function is part of a lock or the like, wherever it was compiled. */
bool is_waiting_function(const char *name);

#endif
