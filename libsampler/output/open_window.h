/* Finds the window of CPUPROFILESIGNAL that a new program is started in. A child of fork inherits
 * that knowledge, but exec loses it, and only the window's live file is left to tell. */
#ifndef SAMPLER_OUTPUT_OPEN_WINDOW_H
#define SAMPLER_OUTPUT_OPEN_WINDOW_H

#include "output/destination.h"

struct open_window {
    unsigned number;
    uint64_t start_ns;
};

/* Looks beside `own` for a window of an ancestor, or of this process's last program. If there is
 * one, `joined` becomes the destination of a descendant in it. */
bool find_open_window(const struct destination *own, struct destination *joined,
                      struct open_window *window);

#endif
