/* The library's one lasting thread. It drives the wall clock, and finds new threads where
 * pthread_create is not wrapped. A CPU profile with the library linked or preloaded runs without
 * it.
 *
 * It is made by a bare clone, so the C library, the host's allocator and the sanitizers know
 * nothing of it. In return it has no TLS, and must run nothing but signal-safe code of our own. */
#ifndef SAMPLER_THREADS_WATCHER_H
#define SAMPLER_THREADS_WATCHER_H

#include <stdbool.h>
#include <stdint.h>

enum watcher_duty { DUTY_SCAN, DUTY_WALL, WATCHER_DUTIES };

/* Returns how long after this turn was due the next one is. */
typedef int64_t watcher_turn(int64_t now_ns);

/* Hears that there is no watcher: with an errno, or with 0 if it could not follow the host's
 * credentials. It may be called in the watcher. */
void watcher_set_listener(void (*on_failure)(int error));

/* These four need the control lock. The first starts the thread if need be, and ends it when no
 * duty is left. While another is left, a last turn may still be running after the call. */
void watcher_set_duty(enum watcher_duty duty, watcher_turn *turn);

/* Bracket a call that needs the process to have one thread. */
void watcher_pause(void);
void watcher_resume(void);

/* Returns once the watcher has the caller's credentials, or has ended. */
void watcher_follow_caller(void);

/* Whether there is a duty to do. */
bool watcher_is_wanted(void);

bool watcher_has_tid(int tid);

void watcher_reset_after_fork(void);

#endif
