/* A recording of a process and its descendants from outside. It never stops or signals them. */
#ifndef SYMPROF_OUTSIDE_OBSERVER_H
#define SYMPROF_OUTSIDE_OBSERVER_H

#include <sys/types.h>

#include "outside/options.h"
#include "profile/profile.h"

struct observer;

/* NULL if the system refuses what is asked for. It says on stderr what it must leave out. */
struct observer *observer_open(const struct outside_options *options, struct error *error);

/* Adds a process with its descendants; the first one is the target. `from_exec` is for a child of
 * symprof that has yet to start its command. Adding one twice does no harm. */
bool observer_attach(struct observer *observer, pid_t pid, bool from_exec, struct error *error);

/* Does what is due, and returns the seconds until it is to be called again. */
double observer_work(struct observer *observer);

/* Call it before a child is reaped, which takes its clock away. */
void observer_read_clocks(struct observer *observer);

struct target_news {
    bool has_ended;     /* or can no longer be followed */
    const char *became; /* the last program that it started by exec; or NULL */
};

struct target_news observer_news(const struct observer *observer);

/* What has been recorded so far, without names. */
const struct profile *observer_profile(struct observer *observer);

/* Lets go of the target, and moves what was recorded, without names, to `profile`. Its mappings
 * lead to their files, and `symbol_path` to other roots than ours, until the observer is closed. */
void observer_finish(struct observer *observer, struct profile *profile, const char **symbol_path);

void observer_close(struct observer *observer);

#endif
