#include "analysis/diagnose_faults.h"

#include "analysis/culprits.h"
#include "analysis/notes.h"
#include "format/metadata.h"
#include "util/numbers.h"
#include "util/text.h"

static bool lacked_timers(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->timer_error;
}

static bool lacked_memory_for_threads(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return starts_with(process->timer_error, "Cannot allocate memory");
}

static bool lost_signal(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->signal_error;
}

static bool lost_watcher(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->watcher_error;
}

static const char *remedy_for_watcher(const char *error)
{
    return starts_with(error, "Invalid argument")
               ? "No thread can start once a process has made a pid namespace for its children. "
                 "Start the profile inside the namespace"
               : "Allow the process more threads and memory (ulimit -u, ulimit -v), start it with "
                 "the privileges that it keeps";
}

static bool outgrew_file(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->growth_error;
}

static bool was_disturbed(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->disturbed;
}

static bool lacked_kernel_stacks(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return *process->no_kernel_stacks && process->stackless_ns > 0;
}

bool has_sampling_fault(const struct profile *profile, const struct process *process)
{
    return lost_signal(profile, process) || lost_watcher(profile, process) ||
           outgrew_file(profile, process) || lacked_memory_for_threads(profile, process);
}

/* A fault in processes that used far less time than is missing does not explain it. */
static const char *find_fault(const struct report *report, const struct totals *totals,
                              int64_t missing_ns, bool is_in_file)
{
    static const struct {
        process_test *test;
        const char *clause;
        bool leaves_lost_frames;
    } faults[] = {
        {outgrew_file, "the live file could not grow", false},
        {lost_signal, "the sampling signal did not arrive", true},
        {lost_watcher, "the watcher thread was not running", true},
        {lacked_memory_for_threads, "there was no memory for some threads' timers", true},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct culprits found = find_culprits(report, totals, faults[i].test);

        if (found.busiest && found.time_ns >= missing_ns / 2 &&
            (faults[i].leaves_lost_frames || !is_in_file))
            return intern_format("%s, as another note explains", faults[i].clause);
    }
    return NULL;
}

const char *fault_behind_loss(const struct report *report, const struct totals *totals,
                              double share)
{
    int64_t all = find_culprits(report, totals, has_sampling_fault).all_sampled_ns;

    return find_fault(report, totals, saturating_round(share * (double)all), true);
}

const char *fault_behind_gap(const struct report *report, const struct totals *totals,
                             int64_t missing_ns)
{
    return find_fault(report, totals, missing_ns, false);
}

static void note_stackless_time(struct report *report, const struct totals *totals)
{
    const struct process *process = find_culprits(report, totals, lacked_kernel_stacks).busiest;

    if (totals->stackless)
        add_note(report, totals,
                 "%s of the time (%s) is kernel time that has a total but no stack, "
                 "under " FRAME_IN_KERNEL
                 "%s%s. Functions that make system calls or cause page faults cost "
                 "more than they show; strace -c lists the calls.",
                 format_percent(totals->stackless, totals->value).text,
                 format_quantity(totals->stackless, report->type.unit).text, process ? ": " : "",
                 process ? process->no_kernel_stacks : "");
}

void diagnose_faults(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find_culprits(report, totals, outgrew_file)).busiest)
        add_note(report, totals,
                 "Later samples of %s are missing, because its live file could not grow: %s. They "
                 "were kept in memory, and are written only if the process ends normally. Free "
                 "some space, raise ulimit -f, or write the profile elsewhere.",
                 found.names, found.busiest->growth_error);
    if ((found = find_culprits(report, totals, lost_signal)).busiest)
        add_note(report, totals,
                 "The sampling signal did not always arrive in %s, so samples are missing: %s.",
                 found.names, found.busiest->signal_error);
    if ((found = find_culprits(report, totals, lost_watcher)).busiest)
        add_note(report, totals,
                 "The profiler's watcher thread did not start or ended early in %s: %s. Waiting "
                 "threads are not sampled without it. %s, or profile CPU time.",
                 found.names, found.busiest->watcher_error,
                 remedy_for_watcher(found.busiest->watcher_error));
    if ((found = find_culprits(report, totals, was_disturbed)).busiest)
        add_note(report, totals,
                 "Profiling may have changed how %s behaved: %s. Check its results against a run "
                 "without the profiler.",
                 found.names, found.busiest->disturbed);
    note_stackless_time(report, totals);
}

void diagnose_timers(struct report *report, const struct totals *totals)
{
    struct culprits found = find_culprits(report, totals, lacked_timers);

    if (found.busiest)
        add_note(report, totals, "Some threads of %s got no timer and were not sampled: %s. %s",
                 found.names, found.busiest->timer_error,
                 lacked_memory_for_threads(report->profile, found.busiest)
                     ? "Raise the limit on address space (ulimit -v), or free some memory."
                     : "Raise the limit on pending signals (ulimit -i), or set "
                       "CPUPROFILE_CLOCK=itimer.");
}
