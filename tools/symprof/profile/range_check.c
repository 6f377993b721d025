#include "profile/range_check.h"

#include <inttypes.h>
#include <sys/param.h>

#include "profile/timeline.h"
#include "util/text.h"

static const char *flags_of(const struct range_request *request)
{
    return range_flags(request->range, request->flag_prefix);
}

static const char *name_of_run(const struct range_request *request, const struct lives *lives,
                               const struct run_life *run)
{
    if (lives->runs.count > 1)
        return intern_format("run %" PRId64 "%s", run->number,
                             request->of_base ? " of the base" : "");
    return request->of_base ? "the base" : "the profile";
}

static const char *base_remedy(const struct range_request *request)
{
    return request->of_base && !*request->flag_prefix
               ? ". --base-from and --base-to give the base a stretch of its own, and "
                 "--base-from=0 takes all of it"
               : "";
}

static bool has_clock_time(const struct time_range *range)
{
    return is_clock_time(&range->from) || is_clock_time(&range->to);
}

static bool fail_for_outside(const struct range_request *request, const struct lives *lives,
                             const struct run_life *run, struct error *error)
{
    int64_t start_ns = MAX(run->period.start_ns, run->origin_ns);

    return fail(error, "%s lies outside %s, which covers %s to %s%s%s", flags_of(request),
                name_of_run(request, lives, run),
                format_seconds((start_ns - run->origin_ns) / 1000000 * 1000000),
                format_seconds(next_millisecond(run->period.end_ns - run->origin_ns)),
                has_clock_time(request->range)
                    ? intern_format(", from %s to %s", format_clock_time(start_ns),
                                    format_clock_time(run->period.end_ns))
                    : "",
                base_remedy(request));
}

static bool check_run(const struct range_request *request, const struct lives *lives,
                      const struct run_life *run, struct period *wanted, struct error *error)
{
    if (run->origin_ns < 0)
        return fail(error, "%s: %s has no timeline. " HOW_TO_KEEP_TIMELINE "%s", flags_of(request),
                    name_of_run(request, lives, run), base_remedy(request));
    *wanted = resolve_range(request->range, (struct period){run->origin_ns, run->period.end_ns});
    if (wanted->start_ns >= wanted->end_ns)
        return fail(error, "%s: the stretch must end after it begins", flags_of(request));
    /* A first sample may reach back a little before the start. */
    if (wanted->start_ns <= run->origin_ns)
        wanted->start_ns = INT64_MIN;
    if (wanted->end_ns <= run->origin_ns)
        wanted->end_ns = EARLIEST_NS - 1;
    /* A clock time picks among repeated runs. Otherwise, one that is left out would bias the rest.
     */
    return overlaps(run->period, *wanted) || has_clock_time(request->range) ||
           fail_for_outside(request, lives, run, error);
}

/* The time, counted from the origin, from which the processes that are cut have all their events;
 * or -1 if they have them throughout. */
static int64_t find_first_whole(const struct lives *lives, const struct period *wanted)
{
    int64_t whole_ns = -1;

    for (size_t i = 0; i < lives->processes.count; i++) {
        const struct life *life = &lives->processes.items[i];
        struct period own = wanted[life->run];

        if (life->dropped_until_ns >= 0 && life->dropped_until_ns > own.start_ns &&
            overlaps(life->period, own) && !lies_within(life->period, own))
            whole_ns = MAX(whole_ns, MIN(life->dropped_until_ns, life->period.end_ns) -
                                         lives->runs.items[life->run].origin_ns);
    }
    return whole_ns;
}

bool check_range(const struct lives *lives, const struct range_request *request,
                 struct period *wanted, struct error *error)
{
    const struct run_life *runs = lives->runs.items;
    bool has_run = false, has_process = false;

    if (!lives->runs.count)
        return fail(error, "%s: the profile has no timeline. " HOW_TO_KEEP_TIMELINE,
                    flags_of(request));
    for (size_t i = 0; i < lives->runs.count; i++) {
        if (!check_run(request, lives, &runs[i], &wanted[i], error))
            return false;
        has_run |= overlaps(runs[i].period, wanted[i]);
    }
    if (!has_run)
        return fail_for_outside(request, lives, runs, error);
    for (size_t i = 0; i < lives->processes.count; i++)
        has_process |=
            lives->processes.items[i].record != NO_ID &&
            overlaps(lives->processes.items[i].period, wanted[lives->processes.items[i].run]);
    if (!has_process)
        return fail(error,
                    "%s: no process was being profiled then. Times count from the start of the "
                    "first recording; with --runs, from the start of each",
                    flags_of(request));

    int64_t whole_ns = find_first_whole(lives, wanted);
    if (whole_ns < 0)
        return true;
    whole_ns = next_millisecond(whole_ns);
    return fail(error,
                "%s: older events were dropped, so the timeline%s is whole only from %s on. Give "
                "--%sfrom=%s or later, or record again. " HOW_TO_KEEP_EVENTS,
                flags_of(request), request->of_base ? " of the base" : "", format_seconds(whole_ns),
                request->of_base ? "base-" : "", format_seconds(whole_ns));
}
