#include "analysis/diagnose_run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/figures.h"
#include "analysis/notes.h"
#include "format/metadata.h"
#include "util/numbers.h"
#include "util/text.h"

enum {
    ENOUGH_SAMPLES = 100,
    NOTICEABLE_NS = 50000000, /* start-up and the last tick explain smaller gaps */
};

/* The processes to which something applies. */
struct culprits {
    const struct process *busiest;
    const char *names;   /* such as "process 12 (make) and 3 more" */
    struct figure share; /* of the sampled time */
    bool matters;        /* by that share, or because the run began there in more than a wrapper */
    bool stands_out;     /* the same, by a share ten times as large */
};

typedef bool process_test(const struct profile *profile, const struct process *process);

static struct culprits find(const struct report *report, const struct totals *totals,
                            process_test *test)
{
    const struct profile *profile = report->profile;
    struct culprits found = {0};
    int64_t own = 0, all = 0;
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        int64_t sampled = process->sampled_ns > 0 ? process->sampled_ns : 0;

        if ((process->base == 1) != totals->of_base)
            continue;
        all = saturating_add(all, sampled);
        if (!test(profile, process))
            continue;
        count++;
        found.matters |= process->root == 1 && (sampled || profile->processes.count == 1);
        own = saturating_add(own, sampled);
        if (!found.busiest || sampled > found.busiest->sampled_ns)
            found.busiest = process;
    }
    if (found.busiest)
        found.names = intern_format(
            "process %" PRId64 "%s%s", found.busiest->pid,
            *found.busiest->program ? intern_format(" (%s)", found.busiest->program) : "",
            count > 1 ? intern_format(" and %zu more", count - 1) : "");
    found.share = format_percent(own, all);
    found.stands_out = found.matters || (count && own >= all / 10);
    found.matters |= count && own >= all / 100;
    return found;
}

static bool is_running(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return process->running == 1 && strcmp(process->end, END_NORMAL) != 0;
}

/* Shells and forked children end by _exit or exec as a matter of course. */
static bool ended_as(const struct profile *profile, const struct process *process, const char *end)
{
    return strcmp(process->end, end) == 0 && !is_running(profile, process) &&
           (process->sampled_ns > 0 || !profile->samples.count || profile->processes.count == 1);
}

static bool was_killed(const struct profile *profile, const struct process *process)
{
    return ended_as(profile, process, END_OPEN);
}

static bool was_flushed(const struct profile *profile, const struct process *process)
{
    return ended_as(profile, process, END_FLUSHED);
}

static bool was_replaced(const struct profile *profile, const struct process *process)
{
    return ended_as(profile, process, END_EXEC);
}

static bool fell_short_of_rate(const struct profile *profile, const struct process *process)
{
    bool ran_long_enough =
        (double)process->sampled_ns * 1e-9 * (double)process->delivered >= ENOUGH_SAMPLES;

    (void)profile;
    return *process->rate_limit ||
           (ran_long_enough && process->filtered != 1 && strcmp(process->clock, "wall") != 0 &&
            (double)process->delivered < 0.75 * (double)process->frequency);
}

static bool lacked_timers(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->timer_error;
}

static bool had_filter(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return process->filtered == 1;
}

static void note_endings(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find(report, totals, is_running)).busiest)
        add_note(
            report, totals,
            "The program is still running: %s, with %s of the time. These are the samples so far.",
            found.names, found.share.text);
    if ((found = find(report, totals, was_killed)).matters)
        add_note(report, totals,
                 "The run did not end normally: %s, with %s of the time, was killed, crashed or "
                 "called _exit. Every sample taken is here; --proto saves them as ordinary pprof.",
                 found.names, found.share.text);
    /* Every command of a shell or a build runs briefly between fork and exec. */
    if ((found = find(report, totals, was_replaced)).stands_out)
        add_note(report, totals,
                 "The run did not end normally for %s, with %s of the time: it replaced its "
                 "program by exec. Every sample taken until then is here.",
                 found.names, found.share.text);
    if ((found = find(report, totals, was_flushed)).busiest)
        add_note(report, totals,
                 "This is what ProfilerFlush wrote in %s, with %s of the time. Later samples are "
                 "missing; they are in the " LIVE_SUFFIX " file, if it is kept beside the profile.",
                 found.names, found.share.text);
}

static void note_clocks(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find(report, totals, fell_short_of_rate)).busiest) {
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
    if ((found = find(report, totals, lacked_timers)).busiest)
        add_note(report, totals,
                 "Some threads of %s got no timer and were not sampled: %s. Raise the limit on "
                 "pending signals (ulimit -i), or set CPUPROFILE_CLOCK=itimer.",
                 found.names, found.busiest->timer_error);
}

static void note_coverage(struct report *report, const struct totals *totals)
{
    int64_t missing = totals->cpu_ns - totals->value;

    if (!totals->is_cpu_time || missing < NOTICEABLE_NS || missing < totals->cpu_ns / 10)
        return;
    add_note(report, totals, "%s of the CPU time (%s) has no samples. %s",
             format_percent(missing, totals->cpu_ns).text, format_duration(missing).text,
             find(report, totals, had_filter).busiest
                 ? "The program's filter callback may have rejected them."
                 : "A thread may have blocked the timer's signal by a raw system call, or been "
                   "made without pthread_create; try CPUPROFILE_CLOCK=itimer.");
}

/* What each run's first process, in any of its programs, saw its descendants use, less what their
 * own profiles account for. */
struct children_time {
    int64_t unclocked;
    /* Less, where the rare sample of a very brief process stands for the others' time as well. */
    int64_t unsampled;
};

static void add_if_positive(int64_t *sum, int64_t value)
{
    *sum = saturating_add(*sum, value > 0 ? value : 0);
}

static struct children_time find_children_time(const struct profile *profile, bool of_base)
{
    struct run {
        int64_t root_pid, waited_for, clocked, sampled;
    } *runs = xcalloc(profile->processes.count, sizeof(*runs));
    struct key_table ids = {0};
    struct children_time time = {0};

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < profile->processes.count; i++) {
            const struct process *process = &profile->processes.items[i];
            struct run *run = &runs[key_table_add(&ids, process->run, strlen(process->run), NULL)];

            if ((process->base == 1) != of_base)
                continue;
            if (pass == 0 && process->root == 1) {
                run->root_pid = process->pid;
            } else if (pass == 1 && process->pid == run->root_pid) {
                add_if_positive(&run->waited_for, process->child_cpu_ns);
            } else if (pass == 1) {
                add_if_positive(&run->clocked, process->cpu_ns);
                if (strcmp(process->clock, "wall") != 0)
                    add_if_positive(&run->sampled, process->sampled_ns);
            }
        }
    }
    for (const struct run *run = runs; run < runs + key_table_count(&ids); run++) {
        add_if_positive(&time.unclocked, run->waited_for - run->clocked);
        add_if_positive(&time.unsampled, run->waited_for - MAX(run->clocked, run->sampled));
    }
    key_table_release(&ids);
    free(runs);
    return time;
}

static void note_time_elsewhere(struct report *report, const struct totals *totals)
{
    struct children_time children = find_children_time(report->profile, totals->of_base);
    int64_t busy = saturating_add(totals->cpu_ns, children.unclocked);

    if (report->options->omits_processes)
        return;
    if (children.unsampled >= NOTICEABLE_NS && children.unsampled >= busy / 10)
        add_note(report, totals,
                 "%s of the run's CPU time (%s) went to child processes and has no samples. No "
                 "process is sampled while it is forked, loaded or torn down, so many brief ones "
                 "add up; to save that time, start fewer. A child is missed altogether if it is "
                 "static or set-user-ID, or loses LD_PRELOAD or CPUPROFILE.",
                 format_percent(children.unsampled, busy).text,
                 format_duration(children.unsampled).text);
    if (!totals->is_wall_time && totals->cpu_ns && totals->elapsed_ns >= 2 * NOTICEABLE_NS &&
        busy < totals->elapsed_ns / 2)
        add_note(report, totals,
                 "The program was mostly waiting, or the machine was overloaded: it used the CPU "
                 "for %s of its %s. To see where it waits, profile wall-clock time with "
                 "CPUPROFILE_REALTIME=1 or symprof record --wall.",
                 format_percent(busy, totals->elapsed_ns).text,
                 format_duration(totals->elapsed_ns).text);
}

static void note_sample_count(struct report *report, const struct totals *totals)
{
    if (!totals->value)
        add_note(report, totals,
                 "The profile has no samples: the program ended too soon or hardly used the CPU. "
                 "Give it more work, raise CPUPROFILE_FREQUENCY, or profile its waiting with "
                 "CPUPROFILE_REALTIME=1.");
    else if (totals->count && totals->count < ENOUGH_SAMPLES)
        add_note(report, totals,
                 "Only %" PRId64
                 " sample%s, too few to trust: a share of 50%% may be off by %.0f points. "
                 "Run for longer, or raise CPUPROFILE_FREQUENCY.",
                 totals->count, totals->count == 1 ? "" : "s",
                 fmin(50, 98 / sqrt((double)totals->count)));
}

void diagnose_run(struct report *report, const struct totals *totals)
{
    note_endings(report, totals);
    note_sample_count(report, totals);
    note_clocks(report, totals);
    note_coverage(report, totals);
    note_time_elsewhere(report, totals);
}
