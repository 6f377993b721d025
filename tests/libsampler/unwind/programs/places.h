/* Where a workload runs, which decides the root end of its stacks. */
#ifndef WALKER_PLACES_H
#define WALKER_PLACES_H

/* `place` is main, thread, handler, altstack or coroutine. */
void run_in(const char *place, void (*function)(void));

#endif
