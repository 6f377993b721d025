#ifndef SAMPLER_THREADS_SCAN_H
#define SAMPLER_THREADS_SCAN_H

/* Registers the threads that did not begin through our pthread_create, and forgets those of them
 * that have ended. Returns how many threads it saw. Call it with signals blocked. */
unsigned threads_scan(void);

#endif
