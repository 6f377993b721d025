/* Cuts a stretch of time out of the stores that the library is writing in a run. */
#ifndef SYMPROF_COMMANDS_RECORD_STORE_WINDOW_H
#define SYMPROF_COMMANDS_RECORD_STORE_WINDOW_H

#include <sys/types.h>

#include "profile/profile.h"

struct store_window;

/* For a process and its descendants. NULL unless it has a live store of that kind that we can read.
 * It says on stderr which that is. */
struct store_window *window_on_process(pid_t pid, bool wall);

/* For all that write under the name, which need not exist yet. */
struct store_window *window_on_name(const char *name, bool wall);

/* The first reading begins the stretch. Take one about every second, so that no part of a store is
 * removed unread. */
void window_read(struct store_window *window);

/* Fills a zeroed profile, without names. Its mappings lead to their files, and `symbol_path` to the
 * process's root, until the window is closed. */
void window_finish(struct store_window *window, struct profile *profile, const char **symbol_path);

void window_close(struct store_window *window);

#endif
