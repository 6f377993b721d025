/* The requests that wait to be sent, in order. They are held in memory, and each is also a file in
 * the state folder, so that a restarted agent goes on with them. */
#ifndef SYMPROF_COMMANDS_AGENT_PUSH_SPOOL_H
#define SYMPROF_COMMANDS_AGENT_PUSH_SPOOL_H

#include <sys/queue.h>

#include "input/parsing.h"

struct spooled {
    TAILQ_ENTRY(spooled) link;
    int64_t time_ns, end_ns; /* the date that its profile bears, and the end of its round */
    unsigned stream;
    struct bytes body;
    unsigned postponements;
    bool is_saved;
};

struct spool {
    TAILQ_HEAD(, spooled) requests;
    size_t count, size;
    char *folder;         /* NULL if there is none */
    int64_t committed_ns; /* a request of a later round may yet be withdrawn, so it is not sent */
    bool has_warned;
};

/* `state_folder` may be NULL. */
void spool_open(struct spool *spool, const char *state_folder, int64_t committed_ns);
/* Leaves the files. */
void spool_close(struct spool *spool);

/* Takes over the body. */
void spool_add(struct spool *spool, struct spooled request);
void spool_remove(struct spool *spool, struct spooled *request);
void spool_withdraw_uncommitted(struct spool *spool);
void spool_move_to_back(struct spool *spool, struct spooled *request);

/* Of those that are committed; NULL if there is none. `spared` may be NULL. */
struct spooled *spool_next(const struct spool *spool);
struct spooled *spool_oldest(const struct spool *spool, const struct spooled *spared);

#endif
