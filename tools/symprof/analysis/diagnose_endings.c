#include "analysis/diagnose_endings.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/culprits.h"
#include "analysis/notes.h"
#include "analysis/programs.h"
#include "format/metadata.h"
#include "profile/parts.h"
#include "util/text.h"

static bool is_running(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return process->running == WRITER_RUNNING && strcmp(process->end, END_NORMAL) != 0;
}

/* Shells and forked children end by _exit or exec as a matter of course. */
static bool ended_as(const struct profile *profile, const struct process *process, const char *end)
{
    return strcmp(process->end, end) == 0 && !is_running(profile, process) &&
           (process_weight(process) > 0 || !profile->samples.count ||
            profile->processes.count == 1);
}

static bool was_killed(const struct profile *profile, const struct process *process)
{
    return ended_as(profile, process, END_OPEN) && process->running != WRITER_OUT_OF_SIGHT;
}

static bool is_out_of_sight(const struct profile *profile, const struct process *process)
{
    return ended_as(profile, process, END_OPEN) && process->running == WRITER_OUT_OF_SIGHT;
}

static bool was_flushed(const struct profile *profile, const struct process *process)
{
    return ended_as(profile, process, END_FLUSHED);
}

static bool was_replaced(const struct profile *profile, const struct process *process)
{
    return ended_as(profile, process, END_EXEC);
}

static bool has_moved_on(const struct profile *profile, const struct process *process)
{
    return strcmp(process->end, END_MOVED_ON) == 0 && !is_running(profile, process);
}

static bool lost_oldest_parts(const struct profile *profile, const struct process *process)
{
    return lacks_earlier_parts(process) && !has_moved_on(profile, process);
}

static bool has_every_sample(const struct process *process)
{
    return !*process->growth_error && !lacks_earlier_parts(process);
}

static const char *describe_parts(const struct process *process)
{
    if (process->first_part == process->last_part)
        return intern_format("part %" PRId64, process->last_part);
    if (process->parts_read <= process->last_part - process->first_part)
        return intern_format("%" PRId64 " of parts %" PRId64 " to %" PRId64, process->parts_read,
                             process->first_part, process->last_part);
    return intern_format("parts %" PRId64 " to %" PRId64, process->first_part, process->last_part);
}

/* Such as "12s from 2026-01-02 03:04:05 UTC on (parts 3 to 5)". */
static const char *describe_stretch(const struct process *process)
{
    struct figure start = format_date(process->time_ns);

    return intern_format(
        "%s%s (%s)", process->wall_ns >= 0 ? format_duration(process->wall_ns).text : "the time",
        *start.text ? intern_format(" from %s on", start.text) : "", describe_parts(process));
}

static void note_parts(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find_culprits(report, totals, lost_oldest_parts)).busiest)
        add_note(report, totals,
                 "Earlier samples of %s are gone: the report covers only %s. Only the newest "
                 "stores are kept; raise CPUPROFILE_MAX_STORES to keep more.",
                 found.names, describe_stretch(found.busiest));
    if ((found = find_culprits(report, totals, has_moved_on)).busiest)
        add_note(report, totals,
                 "Later samples of %s are missing: the report covers only %s, after which it moved "
                 "on to a fresh store. Give the profile's name without " PART_SUFFIX "N" LIVE_SUFFIX
                 " to read all its parts.",
                 found.names, describe_stretch(found.busiest));
}

void diagnose_endings(struct report *report, const struct totals *totals)
{
    struct culprits found;

    if ((found = find_culprits(report, totals, is_running)).busiest)
        add_note(report, totals, "The program is still running: %s, with %s of the time.%s",
                 found.names, found.share.text,
                 *found.busiest->growth_error ? "" : " These are the samples so far.");
    if ((found = find_culprits(report, totals, is_out_of_sight)).matters)
        add_note(report, totals,
                 "The run has not ended normally: %s, with %s of the time, was killed, or may "
                 "still be running where symprof cannot see it, as in another container or on "
                 "another machine. Run symprof there to find out.",
                 found.names, found.share.text);
    /* A writer that does not record its birth does not record _exit either. */
    if ((found = find_culprits(report, totals, was_killed)).matters)
        add_note(report, totals,
                 "The run did not end normally: %s, with %s of the time, was killed, crashed or "
                 "%s. %s as "
                 "ordinary pprof.",
                 found.names, found.share.text,
                 found.busiest->birth >= 0 ? "exited by a raw system call" : "called _exit",
                 has_every_sample(found.busiest) ? "Every sample taken is here; --proto saves them"
                                                 : "--proto saves the samples");
    /* Every command of a shell or a build runs briefly between fork and exec. */
    if ((found = find_culprits(report, totals, was_replaced)).stands_out)
        add_note(report, totals,
                 "The run did not end normally for %s, with %s of the time: it replaced its "
                 "program by exec.%s",
                 found.names, found.share.text,
                 has_every_sample(found.busiest) ? " Every sample taken until then is here." : "");
    if ((found = find_culprits(report, totals, was_flushed)).busiest)
        add_note(report, totals,
                 "This is what ProfilerFlush wrote in %s, with %s of the time. Later samples are "
                 "missing; they are in the " LIVE_SUFFIX " file, if it is kept beside the profile.",
                 found.names, found.share.text);
    note_parts(report, totals);
}

static bool was_dumped(const struct profile *profile, const struct process *process)
{
    return process->dump > 0 && strcmp(process->end, END_NORMAL) != 0 &&
           !is_running(profile, process);
}

static bool went_on(const struct profile *profile, const struct process *process)
{
    (void)profile;
    return strcmp(process->end, END_WENT_ON) == 0;
}

static bool was_killed_undumped(const struct profile *profile, const struct process *process)
{
    return was_killed(profile, process) && process->dump <= 0;
}

void diagnose_heap_endings(struct report *report, const struct totals *totals)
{
    bool in_use = report->measure.heap == HEAP_IN_USE;
    const char *unfreed = report->options->lists_leaks ? ", and it had no chance to free them" : "";
    struct culprits found;

    /* An earlier snapshot is of a running process by its nature. */
    if (totals->of_base && report->snapshots)
        return;
    if ((found = find_culprits(report, totals, is_running)).busiest)
        add_note(report, totals, "The program is still running: %s. %s", found.names,
                 in_use ? "These blocks are in use now, and it may yet free them."
                        : "These are the figures so far.");
    if ((found = find_culprits(report, totals, is_out_of_sight)).matters)
        add_note(report, totals,
                 "The run has not ended normally: %s was killed, or may still be running where "
                 "symprof cannot see it, as in another container or on another machine. Run "
                 "symprof there to find out.",
                 found.names);
    if ((found = find_culprits(report, totals, was_killed_undumped)).matters)
        add_note(report, totals, "The run did not end normally: %s was killed or crashed. %s.",
                 found.names,
                 in_use ? intern_format("Its blocks are those in use when it was killed%s", unfreed)
                        : "The figures reach up to that moment");
    if (in_use && !report->snapshots && (found = find_culprits(report, totals, was_dumped)).busiest)
        add_note(report, totals,
                 "This dump was written while %s was running, so it may have freed these blocks "
                 "later. To see what grows, give an earlier dump as --diff_base.",
                 found.names);
    if (report->options->lists_leaks && (found = find_culprits(report, totals, went_on)).busiest)
        add_note(report, totals,
                 "These blocks were in use while %s was running, so it may have freed them later. "
                 "To see what grows, compare two times.",
                 found.names);
    /* A heap's last part has all that is in use, and the peak. */
    if (report->measure.heap == HEAP_ALLOCATED ||
        find_culprits(report, totals, has_moved_on).busiest)
        note_parts(report, totals);
}
