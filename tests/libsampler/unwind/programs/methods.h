/* The two ways to interrupt a workload. */
#ifndef WALKER_METHODS_H
#define WALKER_METHODS_H

#include "workloads.h"

#include <stdbool.h>

void step_through(workload *chosen, const char *place, bool can_ask_libunwind);
void interrupt_by_timer(workload *chosen, const char *place, bool can_ask_libunwind);

#endif
