/* Where the program, the vDSO, the profiler itself and the first stack lie in memory. */
#ifndef SAMPLER_PROCESS_LAYOUT_H
#define SAMPLER_PROCESS_LAYOUT_H

#include "sigsafe/memory.h"

/* Its cost does not depend on the size of the program. */
void layout_init(void);

/* The first thread's stack; nothing for the others. */
struct stack_extent layout_stack_of(int tid);

#endif
