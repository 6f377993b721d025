#include "control/settings.h"

#include "base/environment.h"
#include "modules/coarse_clock.h"
#include "modules/own_modules.h"
#include "output/destination.h"
#include "output/message.h"

#include <stdlib.h>
#include <string.h>

#define STRING_OF(number) #number
#define STRING(number) STRING_OF(number)

#define DEFAULT_CPU_FREQUENCY 250
#define DEFAULT_WALL_FREQUENCY 100
#define MAX_FREQUENCY 10000
#define DEFAULT_MEGABYTES 64
#define MAX_MEGABYTES 1024
#define DEFAULT_STORES 8
#define MAX_STORES 100000
#define DEFAULT_EVENTS 1048576
#define MAX_EVENTS 33554432

static const char *value_of(const char *name)
{
    const char *value = environment_get(name);

    return value && *value ? value : NULL;
}

/* 0 for anything but a positive number. */
static long positive_number(const char *value, int base)
{
    char *end;
    long number = strtol(value, &end, base);

    return *end || number < 0 ? 0 : number;
}

/* `words` holds the default and the largest value, as text. */
static long read_number(const char *name, long usual, long most, const char *const words[2])
{
    const char *value = value_of(name);
    long number = value ? positive_number(value, 10) : usual;

    if (number < 1 || number > most)
        MESSAGE(name, "=", value, " is not a whole number from 1 to ", words[1], "; using ",
                words[number > most]);
    if (number < 1)
        return usual;
    return number < most ? number : most;
}

#define READ_NUMBER(name, usual, most) \
    read_number(name, usual, most, (const char *const[]){STRING(usual), STRING(most)})

/* The index of the value among `choices`, whose first is the default. */
static unsigned read_choice(const char *name, const char *const *choices, const char *listed)
{
    const char *value = value_of(name);

    for (unsigned i = 0; value && choices[i]; i++) {
        if (strcmp(value, choices[i]) == 0)
            return i;
    }
    if (value)
        MESSAGE(name, "=", value, " is not ", listed, "; using ", choices[0]);
    return 0;
}

static enum live_unwinder read_unwinder(struct libunwind *libunwind)
{
    static const char *const choices[] = {"cfi", "fp", "libunwind", NULL};
    enum live_unwinder unwinder =
        read_choice("CPUPROFILE_UNWINDER", choices, "cfi, fp or libunwind");
    const char *problem = unwinder == LIVE_UNWINDER_LIBUNWIND ? libunwind_load(libunwind) : NULL;

    if (!problem)
        return unwinder;
    MESSAGE("cannot use CPUPROFILE_UNWINDER=libunwind: ", problem, "; using cfi");
    return LIVE_UNWINDER_CFI;
}

static bool is_realtime(void)
{
    const char *realtime = environment_get("CPUPROFILE_REALTIME");

    return realtime && strcmp(realtime, "0") != 0;
}

bool settings_want_itimer(void)
{
    const char *clock = value_of("CPUPROFILE_CLOCK");

    return clock && strcmp(clock, "itimer") == 0 && !is_realtime() &&
           !environment_get("CPUPROFILE_PER_THREAD_TIMERS");
}

static enum clock_choice read_clock(void)
{
    static const char *const choices[] = {"auto", "thread", "itimer", "perf", "user", NULL};
    enum clock_choice clock =
        read_choice("CPUPROFILE_CLOCK", choices, "auto, thread, itimer, perf or user");

    if (clock != CHOOSE_ITIMER)
        return clock;
    if (!settings_want_itimer())
        return CHOOSE_THREAD;
    if (sampling_signal() == SIGPROF)
        return clock;
    MESSAGE("CPUPROFILE_CLOCK=itimer needs SIGPROF, which is not used with CPUPROFILE_TIMER_SIGNAL "
            "or after dlopen; using thread");
    return CHOOSE_THREAD;
}

static const char *read_live_folder(void)
{
    static char buffer[PATH_MAX - MAX_NAME_SUFFIX];
    const char *value = value_of("CPUPROFILE_LIVE_DIR");
    struct text folder = text_in(buffer, sizeof buffer);
    struct file_status status;

    if (!value)
        return NULL;
    if (add_absolute_path(&folder, value) == 0 && status_of_path(buffer, &status) == 0 &&
        S_ISDIR(status.mode))
        return buffer;
    MESSAGE("CPUPROFILE_LIVE_DIR=", value,
            " is not a folder; keeping live files beside the profile");
    return NULL;
}

static bool is_switched_on(const char *name)
{
    const char *value = value_of(name);

    return value && strcmp(value, "0") != 0;
}

/* Events come on top of the default size, but stay within a cap that the user has set. */
static void add_timeline(struct store_limits *limits)
{
    uint32_t events =
        (uint32_t)READ_NUMBER("CPUPROFILE_TIMELINE_EVENTS", DEFAULT_EVENTS, MAX_EVENTS);
    uint32_t quarter = limits->bytes / 4 / sizeof(struct live_event);

    limits->events = value_of("CPUPROFILE_MAX_MB") && events > quarter ? quarter : events;
    if (!value_of("CPUPROFILE_MAX_MB"))
        limits->bytes += ((events * (uint32_t)sizeof(struct live_event) >> 20) + 1) << 20;
}

/* A cap that the user has set on the store holds for the whole profile, unless they say otherwise.
 */
static struct store_limits read_limits(void)
{
    struct store_limits limits = {
        .bytes = (uint32_t)READ_NUMBER("CPUPROFILE_MAX_MB", DEFAULT_MEGABYTES, MAX_MEGABYTES) << 20,
        .stores =
            (uint32_t)(value_of("CPUPROFILE_MAX_MB")
                           ? READ_NUMBER("CPUPROFILE_MAX_STORES", 1, MAX_STORES)
                           : READ_NUMBER("CPUPROFILE_MAX_STORES", DEFAULT_STORES, MAX_STORES)),
        .folder = read_live_folder(),
    };

    if (is_switched_on("CPUPROFILE_TIMELINE"))
        add_timeline(&limits);
    return limits;
}

static int usable_signal(const char *value, int base)
{
    const signal_bits vital = signal_bit(SIGKILL) | signal_bit(SIGSTOP) | signal_bit(SIGSEGV) |
                              signal_bit(SIGBUS) | signal_bit(SIGILL) | signal_bit(SIGFPE) |
                              signal_bit(SIGABRT);
    long number = value ? positive_number(value, base) : 0;

    return number > 0 && number <= SIGRTMAX && (signal_bit((int)number) & host_signals() & ~vital)
               ? (int)number
               : 0;
}

int settings_timer_signal(void)
{
    return usable_signal(value_of("CPUPROFILE_TIMER_SIGNAL"), 0);
}

int settings_signal(const char *name, const char *outcome)
{
    const char *value = value_of(name);
    int number = usable_signal(value, 10);

    if (!value || number)
        return number;
    MESSAGE(name, "=", value, " is not the number of a signal that can be used; ", outcome);
    return -1;
}

bool settings_verbose(void)
{
    return is_switched_on("CPUPROFILE_VERBOSE");
}

void settings_read(struct settings *settings)
{
    static const char *const formats[] = {"pprof", "legacy", NULL};
    const char *timer_signal = value_of("CPUPROFILE_TIMER_SIGNAL");

    if (timer_signal && !settings_timer_signal())
        MESSAGE("CPUPROFILE_TIMER_SIGNAL=", timer_signal,
                " is not the number of a signal that can be used; using the default");
    settings->is_realtime = is_realtime();
    settings->clock = read_clock();
    settings->frequency =
        (unsigned)(settings->is_realtime
                       ? READ_NUMBER("CPUPROFILE_FREQUENCY", DEFAULT_WALL_FREQUENCY, MAX_FREQUENCY)
                       : READ_NUMBER("CPUPROFILE_FREQUENCY", DEFAULT_CPU_FREQUENCY, MAX_FREQUENCY));
    settings->wall_frequency =
        (unsigned)READ_NUMBER("WALLPROFILE_FREQUENCY", DEFAULT_WALL_FREQUENCY, MAX_FREQUENCY);
    settings->limits = read_limits();
    if (settings->limits.events)
        coarse_clock_init(program_layout()->vdso);
    settings->unwinder = read_unwinder(&settings->libunwind);
    settings->format = read_choice("CPUPROFILE_FORMAT", formats, "pprof or legacy");
    /* That format cannot say that it is one part of several. */
    if (settings->format == FORMAT_LEGACY)
        settings->limits.stores = 1;
    settings->is_verbose = settings_verbose();
}
