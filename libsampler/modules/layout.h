#ifndef SAMPLER_MODULES_LAYOUT_H
#define SAMPLER_MODULES_LAYOUT_H

/* Finds the program, the vDSO, the profiler itself and the first stack in memory, and readies
 * own_modules. Its cost does not depend on the size of the program. */
void layout_init(void);

#endif
