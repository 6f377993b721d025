#include "analysis/diagnose_run.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/children_time.h"
#include "analysis/culprits.h"
#include "analysis/diagnose_endings.h"
#include "analysis/diagnose_faults.h"
#include "analysis/diagnose_rows.h"
#include "analysis/notes.h"
#include "format/metadata.h"
#include "profile/parts.h"
#include "util/numbers.h"
#include "util/text.h"

enum {
    NOTICEABLE_NS = 50000000, /* start-up and the last tick explain smaller gaps */
};

static bool fell_short_of_rate(const struct profile *profile, const struct process *process)
{
    /* Kernel time without a stack takes no samples, and must not count against the rate. */
    double all = (double)process->sampled_ns, timed = all - (double)MAX(process->stackless_ns, 0);
    double rate = (double)process->delivered * (timed > 0 ? all / timed : 1);
    bool ran_long_enough = timed * 1e-9 * rate >= ENOUGH_SAMPLES;

    return *process->rate_limit ||
           (ran_long_enough && process->filtered != 1 && strcmp(process->clock, "wall") != 0 &&
            !has_sampling_fault(profile, process) && rate < 0.75 * (double)process->frequency);
}

static bool lost_folder(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->folder_error;
}

static bool is_window(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->family;
}

static bool overran_window(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return process->overrun_ns > 0 && process->sampled_ns > 0;
}

/* Its clocks cover only some of its life. */
static bool is_incomplete(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->growth_error || lacks_earlier_parts(process) ||
           strcmp(process->end, END_MOVED_ON) == 0;
}

/* Its own time, or that of descendants who were not read with it, would count as unsampled. */
static bool distorts_children_time(const struct profile *profile, const struct process *process)
{
    /* A child that ends in a window adds the time of its whole life. */
    if (is_window(profile, process))
        return true;
    return process->root == 1 ? strcmp(process->end, END_MOVED_ON) == 0
                              : is_incomplete(profile, process);
}

static bool had_filter(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return process->filtered == 1;
}

static void note_rate(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find_culprits(report, totals, fell_short_of_rate)).busiest) {
        const struct process *process = found.busiest;

        add_note(
            report, totals,
            "For %s of the time, %" PRId64 " Hz was asked for but %s delivered: %s. The seconds "
            "are still true; run for longer to get more samples.",
            found.share.text, process->frequency,
            process->delivered > 0 ? intern_format("%" PRId64 " Hz", process->delivered) : "not",
            *process->rate_limit
                ? process->rate_limit
                : "threads were seldom running at the kernel's tick, as on an overloaded machine");
    }
}

static void note_coverage(struct report *report, const struct totals *totals)
{
    int64_t missing = totals->cpu_ns - totals->value;

    if (!totals->is_cpu_time || missing < NOTICEABLE_NS || missing < totals->cpu_ns / 10)
        return;

    const char *fault = fault_behind_gap(report, totals, missing);
    add_note(report, totals, "%s of the CPU time (%s) has no samples%s %s",
             format_percent(missing, totals->cpu_ns).text, format_duration(missing).text,
             fault ? ":" : ".",
             fault ? intern_format("%s.", fault)
             : find_culprits(report, totals, had_filter).busiest
                 ? "The program's filter callback may have rejected them."
                 : "A thread may have blocked the timer's signal by a raw system call, or been "
                   "made without pthread_create; try CPUPROFILE_CLOCK=itimer.");
}

static bool is_noticeable(struct children_time children, const struct totals *totals)
{
    return children.unsampled >= NOTICEABLE_NS &&
           children.unsampled >= saturating_add(totals->cpu_ns, children.unclocked) / 10;
}

static int64_t count_unsaved_children(const struct profile *profile, bool of_base)
{
    int64_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++)
        if ((profile->processes.items[i].base == 1) == of_base &&
            !is_heap_record(&profile->processes.items[i]))
            count = saturating_add(count, MAX(profile->processes.items[i].unsaved_children, 0));
    return count;
}

/* Returns whether children are missing because they could not create their files. */
static bool note_unsaved_children(struct report *report, const struct totals *totals,
                                  struct children_time children)
{
    int64_t count = count_unsaved_children(report->profile, totals->of_base);
    struct culprits found =
        find_culprits(report, totals, count ? has_unsaved_children : lost_folder);
    bool shows_time = is_noticeable(children, totals);

    if (report->options->omits_processes || !found.busiest || (!count && !shows_time))
        return false;
    add_note(report, totals,
             "%s left no profile%s: after %s changed its user or root, files could not be created "
             "in %s. "
             "Set CPUPROFILE to a folder that this user can write, or use symprof record.",
             count ? intern_format("%" PRId64 " child process%s", count, count == 1 ? "" : "es")
                   : "Child processes",
             shows_time ? intern_format(", so %s of CPU time has no samples",
                                        format_duration(children.unsampled).text)
                        : "",
             found.names,
             *found.busiest->folder_error ? found.busiest->folder_error : "the profile's folder");
    return true;
}

static void note_time_elsewhere(struct report *report, const struct totals *totals,
                                struct children_time children)
{
    int64_t busy = saturating_add(totals->cpu_ns, children.unclocked);
    bool knows_busy_time =
        !find_culprits(report, totals, has_sampling_fault).busiest &&
        (totals->processes == 1 || !find_culprits(report, totals, is_incomplete).busiest);

    if (report->options->omits_processes)
        return;
    if (is_noticeable(children, totals) &&
        !find_culprits(report, totals, distorts_children_time).busiest)
        add_note(
            report, totals,
            "%s of the run's CPU time (%s) went to child processes and has no samples. No "
            "process is sampled while it is forked, loaded or torn down, so many brief ones "
            "add up; to save that time, start fewer. A child is missed altogether if it is %s.",
            format_percent(children.unsampled, busy).text, format_duration(children.unsampled).text,
            totals->is_from_outside ? "set-user-ID"
                                    : "static or set-user-ID, or loses LD_PRELOAD or CPUPROFILE");
    if (knows_busy_time && !totals->is_wall_time && totals->cpu_ns &&
        totals->elapsed_ns >= 2 * NOTICEABLE_NS && busy < totals->elapsed_ns / 2)
        add_note(report, totals,
                 "The program was mostly waiting, or the machine was overloaded: it used the CPU "
                 "for %s of its %s. To see where it waits, profile wall-clock time with "
                 "%ssymprof record --wall.",
                 format_percent(busy, totals->elapsed_ns).text,
                 format_duration(totals->elapsed_ns).text,
                 totals->is_from_outside ? "" : "CPUPROFILE_REALTIME=1 or ");
}

static void note_windows(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find_culprits(report, totals, is_window)).busiest && totals->processes == 1 &&
        !report->options->omits_processes && totals->cpu_ns < totals->elapsed_ns / 10)
        add_note(
            report, totals,
            "This window holds only %s, which was nearly idle. CPUPROFILESIGNAL switches just "
            "the processes that get the signal: if others do the work, send it to them too, as "
            "with pkill.",
            found.names);
    if ((found = find_culprits(report, totals, overran_window)).busiest)
        add_note(report, totals,
                 "The report includes samples from outside this window: %s, with %s of the time, "
                 "was profiled for another %s. Send each CPUPROFILESIGNAL to all the processes at "
                 "once.",
                 found.names, found.share.text, format_duration(found.busiest->overrun_ns).text);
}

static void note_sample_count(struct report *report, const struct totals *totals,
                              bool lacks_children)
{
    const char *fault = lacks_children ? "child processes left no profile, as another note explains"
                                       : fault_behind_gap(report, totals, totals->cpu_ns);

    if (!totals->value && fault)
        add_note(report, totals, "The profile has no samples: %s.", fault);
    else if (!totals->value && totals->is_stretch)
        add_note(report, totals, "This stretch has no samples%s. --html shows when there are some.",
                 totals->is_wall_time ? "" : ": the program hardly used the CPU in it");
    else if (!totals->value && totals->is_from_outside)
        add_note(
            report, totals,
            "The profile has no samples: the program was idle, or did none of what was "
            "counted. Record while it works, or see where it waits with symprof record --wall.");
    else if (!totals->value)
        add_note(report, totals,
                 "The profile has no samples: the program ended too soon or hardly used the CPU. "
                 "Give it more work, raise CPUPROFILE_FREQUENCY, or profile its waiting with "
                 "CPUPROFILE_REALTIME=1.");
    else if (totals->count && totals->count < ENOUGH_SAMPLES)
        add_note(report, totals,
                 "Only %" PRId64
                 " sample%s, too few to trust: a share of 50%% may be off by %.0f points.%s",
                 totals->count, totals->count == 1 ? "" : "s",
                 fmin(50, 98 / sqrt((double)totals->count)),
                 fault ? "" : how_to_get_samples(totals));
}

void diagnose_run(struct report *report, const struct totals *totals)
{
    struct children_time children = find_children_time(report->profile, totals->of_base);

    diagnose_endings(report, totals);
    diagnose_faults(report, totals);
    note_windows(report, totals);

    bool lacks_children = note_unsaved_children(report, totals, children);
    note_sample_count(report, totals, lacks_children);
    note_rate(report, totals);
    diagnose_timers(report, totals);
    note_coverage(report, totals);
    if (!lacks_children)
        note_time_elsewhere(report, totals, children);
}
