/* The settings that come from the environment. docs/settings.md lists them. */
#ifndef SAMPLER_SETTINGS_H
#define SAMPLER_SETTINGS_H

#include "clock/clock.h"
#include "output/profile_file.h"

struct settings {
    unsigned frequency;
    uint32_t capacity;
    enum clock_choice clock;
    enum live_unwinder unwinder;
    enum profile_format format;
};

/* Each bad value gets a message and the default. May load libunwind. */
void settings_read(struct settings *settings);

bool settings_verbose(void);

/* CPUPROFILE_TIMER_SIGNAL, or 0. Silent, since it is needed even where nothing is profiled. */
int settings_timer_signal(void);

/* CPUPROFILESIGNAL; 0 if it is not set, and -1, with a message, if it is bad. */
int settings_toggle_signal(void);

#endif
