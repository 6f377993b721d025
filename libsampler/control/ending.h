/* Finishes the running profiles when the process ends. All of this keeps errno, needs little stack,
 * and leaves a vfork parent's profiles alone. */
#ifndef SAMPLER_CONTROL_ENDING_H
#define SAMPLER_CONTROL_ENDING_H

/* Calls `function` under the control lock, if a profile is running or is being written. */
void with_running_profiles(void (*function)(void));

/* The same, as the process exits. */
void run_at_exit(void (*function)(void));

/* Not the heap profile, which must see the frees of later destructors. */
void stop_at_exit(void);

/* For _exit, which must follow. */
void stop_at_bare_exit(void);

void ending_reset_after_fork(void);

#endif
