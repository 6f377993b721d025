/* What /proc tells of another thread of this process. */
#ifndef SAMPLER_SOURCES_WALL_TASK_STATE_H
#define SAMPLER_SOURCES_WALL_TASK_STATE_H

#include "unwind/walk.h"

/* If it is not, fills in `registers`, as far as the kernel shows them. */
bool task_is_running(int tid, struct blocked_registers *registers);

void task_read_name(int tid, char name[LIVE_NAME_SIZE]);

#endif
