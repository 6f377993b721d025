/* Somewhere that the agent's rounds go.
 *
 * Only the agent's loop may use symprof's data, interned strings included, and it frees all of
 * those now and then. So from one call to the next an outlet keeps no profile and no interned
 * string, only bytes of its own and taps. A thread that it starts may touch nothing else either. */
#ifndef SYMPROF_COMMANDS_AGENT_OUTLET_H
#define SYMPROF_COMMANDS_AGENT_OUTLET_H

#include "commands/agent/round.h"

/* The first member of an outlet's own struct. Any function may be NULL. */
struct outlet {
    /* Comes before the round counts as done. If it fails, the agent tries again with a longer one.
     */
    bool (*prepare_round)(struct outlet *outlet, const struct round *round, struct error *error);
    /* Comes once for each round: a restarted agent will not bring its samples again. */
    void (*take_round)(struct outlet *outlet, const struct round *round);

    /* The loop wakes when this can be read. An epoll descriptor serves for many; -1 for none. */
    int fd;
    /* Comes whenever the loop has woken, and must not wait. Returns the seconds after which it must
     * come again, which may be INFINITY. */
    double (*work)(struct outlet *outlet);

    /* Comes after the last round, and frees the outlet. It may wait for a few seconds. */
    void (*close)(struct outlet *outlet);
};

#endif
