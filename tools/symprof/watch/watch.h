/* --watch: a refreshing table of a running program's costliest functions. */
#ifndef SYMPROF_WATCH_WATCH_H
#define SYMPROF_WATCH_WATCH_H

#include "options.h"

/* Returns the exit status, once the program has ended or the user has had enough. */
int watch_profile(const struct options *options);

#endif
