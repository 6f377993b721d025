/* --watch: a refreshing table of a running program's costliest functions. */
#ifndef SYMPROF_COMMANDS_WATCH_WATCH_H
#define SYMPROF_COMMANDS_WATCH_WATCH_H

#include "commands/options.h"

/* Returns the exit status, once the program has ended or the user has had enough. */
int run_watch(const struct options *options);

#endif
