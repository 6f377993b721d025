#include "commands/watch/watch.h"

#include <math.h>

#include "analysis/build.h"
#include "commands/load.h"
#include "commands/watch/activity.h"
#include "util/clock.h"
#include "views/header_and_notes.h"

#define REFRESH_SECONDS 1.0
/* A profile that is slow to read is read less often, to leave the processor to the program. */
#define REST_FACTOR 4

/* A program that was started a moment ago, or is between two execs, has no live file yet. */
#define RETRY_SECONDS 0.1
enum { START_ATTEMPTS = 20, END_ATTEMPTS = 3 };

struct reading {
    struct profile profile;
    struct report report;
};

static void reading_release(struct reading *reading)
{
    report_release(&reading->report);
    profile_release(&reading->profile);
    *reading = (struct reading){0};
}

static bool is_running(const struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.items[i].running == WRITER_RUNNING)
            return true;
    return false;
}

static bool read_patiently(struct reading *reading, const struct options *options,
                           struct error *error)
{
    const struct timespec pause = to_timespec(RETRY_SECONDS);

    for (int attempt = 1;; attempt++) {
        reading_release(reading);
        if (load_profile(&reading->profile, &options->input, &options->symbols, error)) {
            if (is_running(&reading->profile) || attempt >= END_ATTEMPTS)
                return report_build(&reading->report, &reading->profile, &options->analysis, error);
        } else if (attempt >= START_ATTEMPTS) {
            return false;
        }
        nanosleep(&pause, NULL);
    }
}

/* Returns false if the user quits before the deadline. */
static bool show_until(const struct activity *activity, bool *by_cum, double deadline)
{
    enum screen_event event = SCREEN_REDRAW;

    while (event != SCREEN_TIMEOUT && event != SCREEN_QUIT) {
        screen_begin_table();
        activity_print(activity, *by_cum, screen_size());
        event = fflush(stdout) == 0 ? screen_wait(deadline) : SCREEN_QUIT;
        *by_cum ^= event == SCREEN_TOGGLE_SORT;
    }
    return event == SCREEN_TIMEOUT;
}

/* The last table stays on the terminal, and is of the whole run. */
static void show_last(const struct report *report, bool by_cum)
{
    struct activity whole = {0};

    activity_update(&whole, report, monotonic_seconds());
    screen_begin_table();
    activity_print(&whole, by_cum, screen_size());
    if (!whole.running)
        puts("The program is not running.");
    print_notes(report, stdout);
    activity_release(&whole);
}

int run_watch(const struct options *options)
{
    struct reading reading = {0};
    struct activity activity = {0};
    struct error error;
    bool by_cum = options->analysis.sort_by_cum;
    double rest = REFRESH_SECONDS;

    if (options->output || has_base(&options->input))
        die_usage("--watch takes neither --output nor a base");
    if (options->input.range.from.kind == MOMENT_BEFORE_END ||
        options->input.range.to.kind == MOMENT_BEFORE_END)
        die_usage(
            "--watch cannot count from the end, which moves. It shows the last second anyway");

    bool ok = read_patiently(&reading, options, &error);
    if (ok && is_running(&reading.profile))
        screen_open();
    while (ok && is_running(&reading.profile)) {
        activity_update(&activity, &reading.report, monotonic_seconds());
        if (!show_until(&activity, &by_cum, monotonic_seconds() + rest))
            break;

        double began = monotonic_seconds();
        ok = read_patiently(&reading, options, &error);
        rest = fmax(REFRESH_SECONDS, REST_FACTOR * (monotonic_seconds() - began));
    }
    screen_close();
    if (ok)
        show_last(&reading.report, by_cum);
    else
        complain("%s", error.text);
    activity_release(&activity);
    reading_release(&reading);
    return ok ? STATUS_OK : STATUS_ERROR;
}
