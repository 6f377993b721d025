/* Reads what is new in the programs' files, names it, and adds it to the round and to each tap. */
#ifndef SYMPROF_COMMANDS_AGENT_FOLLOWER_H
#define SYMPROF_COMMANDS_AGENT_FOLLOWER_H

#include "commands/agent/options.h"
#include "commands/agent/round.h"

struct follower;
struct tap;

/* For outlets. Each call takes a fresh reading, unless the last one is only a moment old. Profiles
 * start zeroed, are filled like those of a round, and are released by the caller. */

/* Whether any process has fed the stream since the agent started. */
bool follower_has_stream(struct follower *follower, enum stream stream);

/* A tap gathers a stream from now until it is closed, whatever the rounds are. */
struct tap *tap_open(struct follower *follower, enum stream stream);
/* `profile` may be NULL, which takes no reading. */
void tap_close(struct tap *tap, struct profile *profile);

/* Must come before the first round, if follower_heap_totals is to be called. */
void follower_keep_heap_totals(struct follower *follower);
/* What is in use now, and all that was allocated, by processes that have ended too. Its samples
 * have no labels of processes or threads. */
void follower_heap_totals(struct follower *follower, struct profile *profile);

/* The folder that outlasts the agent, or NULL; and the end of the last round that was committed
 * there, or 0. What an outlet prepared for a later round will come again. */
const char *follower_state_folder(const struct follower *follower);
int64_t follower_committed_ns(const struct follower *follower);

/* For the loop. */

struct follower *follower_open(const struct agent_options *options);
void follower_close(struct follower *follower);

/* Call follower_notice_files when the descriptor can be read. */
int follower_fd(const struct follower *follower);
void follower_notice_files(struct follower *follower);

/* Takes a reading, and gives all that no committed round has held. The round must then be committed
 * and dropped, or else put back. */
const struct round *follower_end_round(struct follower *follower);
bool follower_commit_round(struct follower *follower, struct error *error);
void follower_drop_round(struct follower *follower);
void follower_put_back_round(struct follower *follower);

/* Between rounds. It may free all interned strings. */
void follower_limit_memory(struct follower *follower);

#endif
