#include "commands/agent/follower.h"

#include <stdlib.h>

struct follower {
    struct round round;
};

struct tap {
    struct follower *follower;
};

bool follower_has_stream(struct follower *follower, enum stream stream)
{
    return follower->round.profiles[stream].types.count;
}

struct tap *tap_open(struct follower *follower, enum stream stream)
{
    (void)follower, (void)stream;
    return xcalloc(1, sizeof(struct tap));
}

void tap_close(struct tap *tap, struct profile *profile)
{
    (void)profile;
    free(tap);
}

void follower_keep_heap_totals(struct follower *follower)
{
    (void)follower;
}

void follower_heap_totals(struct follower *follower, struct profile *profile)
{
    (void)follower, (void)profile;
}

struct follower *follower_open(const struct agent_options *options)
{
    (void)options;
    return xcalloc(1, sizeof(struct follower));
}

void follower_close(struct follower *follower)
{
    free(follower);
}

const struct round *follower_end_round(struct follower *follower)
{
    return &follower->round;
}

const char *follower_state_folder(const struct follower *follower)
{
    (void)follower;
    return NULL;
}

int64_t follower_committed_ns(const struct follower *follower)
{
    return follower->round.start_ns;
}
