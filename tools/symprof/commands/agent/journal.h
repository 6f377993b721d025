/* Keeps the accounts on disk, so that a later agent goes on where this one stopped. Each round adds
 * one entry, which counts only if it is whole. docs/formats.md describes the file. */
#ifndef SYMPROF_COMMANDS_AGENT_JOURNAL_H
#define SYMPROF_COMMANDS_AGENT_JOURNAL_H

#include "follow/account.h"

struct journal {
    char *path;
    int lock, fd;
    int64_t committed_ns; /* the end of the last round in it, or 0 */
    size_t size, fresh_size;
};

/* Makes the folder, locks it, and loads the accounts. */
bool journal_open(struct journal *journal, const char *folder, struct accounts *accounts,
                  struct error *error);

/* The accounts must be as they were at the reading of `end_ns`. */
bool journal_commit(struct journal *journal, struct accounts *accounts, int64_t end_ns,
                    struct error *error);

/* In place of a commit. The next one then writes all accounts whole. */
void journal_skip(struct journal *journal, struct accounts *accounts);

void journal_close(struct journal *journal);

#endif
