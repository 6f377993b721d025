/* The settings that come from the environment. docs/settings.md lists them. */
#ifndef SAMPLER_CONTROL_SETTINGS_H
#define SAMPLER_CONTROL_SETTINGS_H

#include "output/profile_file.h"
#include "sources/source.h"

struct settings {
    bool is_realtime; /* the main profile is of elapsed time */
    bool is_verbose;
    bool hears_of_privileges; /* the wrappers of setuid and its kin are in use */
    unsigned frequency;       /* of the main profile */
    unsigned wall_frequency;  /* of the one beside it */
    enum clock_choice clock;
    enum live_unwinder unwinder;
    struct libunwind libunwind;
    enum profile_format format;
    struct store_limits limits;
};

/* Each bad value gets a message and the default. May load libunwind. */
void settings_read(struct settings *settings);

bool settings_verbose(void);
bool settings_want_itimer(void);

/* CPUPROFILE_TIMER_SIGNAL, or 0. Silent, since it is needed even where nothing is profiled. */
int settings_timer_signal(void);

/* The signal that a variable names; 0 if it is not set, and -1 if it is bad. The message about that
 * ends with `outcome`. */
int settings_signal(const char *name, const char *outcome);

#endif
