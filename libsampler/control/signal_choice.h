/* Which signal to sample with. It is SIGPROF, unless that is contested in a way that no wrapper can
 * hide; then it is one whose default action is harmless. A signal that the user chose is kept. */
#ifndef SAMPLER_CONTROL_SIGNAL_CHOICE_H
#define SAMPLER_CONTROL_SIGNAL_CHOICE_H

#include <stdbool.h>

/* `is_late`: the host has been running without our wrappers translating its calls. */
void signal_choice_install(bool is_wrapped, bool is_late);

/* The rest take the control lock. */

/* The host is about to ignore SIGPROF. Only if it is really ignored does it leave waits alone, and
 * pass on to the programs that the C library starts. But the masks of other threads cannot be
 * changed, so with other threads this does nothing. */
void sigprof_will_be_ignored(void);

/* The same for a host that is about to block SIGPROF, and not just along with all the others. */
void sigprof_will_be_blocked(void);

/* The host is about to set a handler for SIGPROF. Where a timer's signal is raised inside system
 * calls, only a real mask keeps it from ending the wait of a thread that has blocked it. */
void sigprof_will_be_handled(void);

/* The C library is about to start a program by itself, as in system and popen. */
void sigprof_will_be_inherited(void);

/* Code that bypasses the wrappers is about to use or reset SIGPROF. */
void sigprof_will_be_taken(void);

/* The host is about to start an ITIMER_PROF. */
void sigprof_will_be_timed(void);

bool host_has_one_thread(void);

#endif
