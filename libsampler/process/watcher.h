/* The helper thread. It drives the wall clock, and finds new threads where pthread_create is not
 * wrapped. A CPU profile with the library linked or preloaded runs without it. */
#ifndef SAMPLER_PROCESS_WATCHER_H
#define SAMPLER_PROCESS_WATCHER_H

/* Returns 0 or an errno. Not for signal context. */
int watcher_start(void);

/* Tells it to end, and does not wait: it touches a recording only through a claimed thread. */
void watcher_stop(void);

#endif
