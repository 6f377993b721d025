#ifndef SAMPLER_PROCESS_THREAD_SCAN_H
#define SAMPLER_PROCESS_THREAD_SCAN_H

/* Registers the threads that did not begin through our pthread_create, and forgets those of them
 * that have ended. Call it with signals blocked. */
void threads_scan(void);

#endif
