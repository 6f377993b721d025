/* A line on stderr that shows how far slow work has come. */
#ifndef SYMPROF_UTIL_PROGRESS_H
#define SYMPROF_UTIL_PROGRESS_H

#include <stddef.h>

/* "WHAT DONE of TOTAL" on stderr, if that is a terminal and the work has begun to take long. */
void progress_show(const char *what, size_t done, size_t total);
void progress_clear(void);

#endif
