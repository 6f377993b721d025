#include "settings.h"

#include "output/message.h"
#include "process/environment.h"
#include "process/signals.h"
#include "sigsafe/walk_libunwind.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define STRING_OF(number) #number
#define STRING(number) STRING_OF(number)

#define DEFAULT_FREQUENCY 250
#define DEFAULT_WALL_FREQUENCY 100
#define MAX_FREQUENCY 10000
#define DEFAULT_MEGABYTES 64
#define MAX_MEGABYTES 1024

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

/* Locally, since Debian's libunwind exports _Unwind_* and would take over the host's exceptions. */
static const char *load_libunwind(void)
{
#ifdef HAVE_LIBUNWIND_H
    /* Not by name, which would make the linker warn about every static program. */
    __typeof__(&dlopen) load = dlsym(RTLD_DEFAULT, "dlopen");
    void *library = load ? load("libunwind.so.8", RTLD_NOW | RTLD_LOCAL) : NULL;

    if (!library)
        return load ? dlerror() : "the program is static";
    libunwind = (struct libunwind){
        dlsym(library, "_UL" ARCH_LIBUNWIND "_init_local2"),
        dlsym(library, "_UL" ARCH_LIBUNWIND "_step"),
        dlsym(library, "_UL" ARCH_LIBUNWIND "_get_reg"),
    };
    return libunwind.init_local2 && libunwind.step && libunwind.get_reg
               ? NULL
               : "libunwind.so.8 is too old";
#else
    return "libsampler was built without it";
#endif
}

static enum live_unwinder read_unwinder(void)
{
    static const char *const choices[] = {"cfi", "fp", "libunwind", NULL};
    enum live_unwinder unwinder =
        read_choice("CPUPROFILE_UNWINDER", choices, "cfi, fp or libunwind");
    const char *problem = unwinder == LIVE_UNWINDER_LIBUNWIND ? load_libunwind() : NULL;

    if (!problem)
        return unwinder;
    MESSAGE("cannot use CPUPROFILE_UNWINDER=libunwind: ", problem, "; using cfi");
    return LIVE_UNWINDER_CFI;
}

static enum clock_choice read_clock(void)
{
    static const char *const choices[] = {"auto", "thread", "itimer", "perf", NULL};
    enum clock_choice clock =
        read_choice("CPUPROFILE_CLOCK", choices, "auto, thread, itimer or perf");
    const char *realtime = environment_get("CPUPROFILE_REALTIME");

    if (realtime && strcmp(realtime, "0") != 0)
        return CHOOSE_WALL;
    if (clock != CHOOSE_ITIMER)
        return clock;
    if (environment_get("CPUPROFILE_PER_THREAD_TIMERS"))
        return CHOOSE_THREAD;
    if (signal_roles.sampling == SIGPROF)
        return clock;
    MESSAGE("CPUPROFILE_CLOCK=itimer needs SIGPROF, which is not used with CPUPROFILE_TIMER_SIGNAL "
            "or after dlopen; using thread");
    return CHOOSE_THREAD;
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

int settings_toggle_signal(void)
{
    const char *value = value_of("CPUPROFILESIGNAL");
    int number = usable_signal(value, 10);

    if (!value || number)
        return number;
    MESSAGE("CPUPROFILESIGNAL=", value,
            " is not the number of a signal that can be used; not profiling");
    return -1;
}

bool settings_verbose(void)
{
    const char *value = value_of("CPUPROFILE_VERBOSE");

    return value && strcmp(value, "0") != 0;
}

void settings_read(struct settings *settings)
{
    static const char *const formats[] = {"pprof", "legacy", NULL};
    const char *timer_signal = value_of("CPUPROFILE_TIMER_SIGNAL");

    if (timer_signal && !settings_timer_signal())
        MESSAGE("CPUPROFILE_TIMER_SIGNAL=", timer_signal,
                " is not the number of a signal that can be used; using the default");
    settings->clock = read_clock();
    settings->frequency =
        (unsigned)(settings->clock == CHOOSE_WALL
                       ? READ_NUMBER("CPUPROFILE_FREQUENCY", DEFAULT_WALL_FREQUENCY, MAX_FREQUENCY)
                       : READ_NUMBER("CPUPROFILE_FREQUENCY", DEFAULT_FREQUENCY, MAX_FREQUENCY));
    settings->capacity =
        (uint32_t)READ_NUMBER("CPUPROFILE_MAX_MB", DEFAULT_MEGABYTES, MAX_MEGABYTES) << 20;
    settings->unwinder = read_unwinder();
    settings->format = read_choice("CPUPROFILE_FORMAT", formats, "pprof or legacy");
}
