/* CPUPROFILESIGNAL: each such signal starts or stops the profiles that the environment names. */
#ifndef SAMPLER_CONTROL_TOGGLE_H
#define SAMPLER_CONTROL_TOGGLE_H

#include "control/profiler.h"

/* `destination` must last. */
void toggle_add_profile(enum profile_role role, const struct destination *destination);

/* Under the control lock: starts that profile at once if the program begins in an open window. */
void toggle_join_open_window(enum profile_role role);

/* Must run with every signal blocked. */
signal_handler toggle_on_signal;

#endif
