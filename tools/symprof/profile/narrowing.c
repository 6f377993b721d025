#include "profile/narrowing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/facts.h"
#include "profile/kinds.h"
#include "profile/range_check.h"
#include "profile/timeline.h"
#include "util/numbers.h"
#include "util/text.h"

/* Of one sample's events. */
struct portion {
    int64_t all_ns, kept_ns;
    uint32_t all_events, kept_events;
};

/* Of one life's samples, after the cut. */
struct remains {
    int64_t sampled_ns, stackless_ns, untimed_ns;
    double records_weight;
    uint32_t main_record; /* of the program that it ran longest in the stretch */
};

/* Cuts one side. */
struct cutter {
    struct profile *profile;
    struct lives lives;
    struct period *wanted;    /* for each run */
    struct portion *portions; /* for each sample */
    struct remains *remains;  /* for each life */
    uint32_t time_type;       /* the one that events weigh; or NO_ID */
};

static struct period wanted_of(const struct cutter *cutter, uint32_t life)
{
    return cutter->wanted[cutter->lives.processes.items[life].run];
}

static bool is_whole(const struct cutter *cutter, uint32_t life)
{
    return lies_within(cutter->lives.processes.items[life].period, wanted_of(cutter, life));
}

static bool is_present(const struct cutter *cutter, uint32_t life)
{
    return overlaps(cutter->lives.processes.items[life].period, wanted_of(cutter, life));
}

/* It ends before it starts if they have nothing in common. */
static struct period clip(struct period period, struct period wanted)
{
    return (struct period){MAX(period.start_ns, wanted.start_ns),
                           MIN(period.end_ns, wanted.end_ns)};
}

static int64_t length_of(struct period period)
{
    return period.end_ns > period.start_ns ? period.end_ns - period.start_ns : 0;
}

static bool is_cut_here(const struct cutter *cutter, size_t index)
{
    return cutter->lives.of_record[index] != NO_ID &&
           !is_heap_record(&cutter->profile->processes.items[index]);
}

/* A live file's clock trails its events. */
static struct period period_with_events(const struct cutter *cutter, size_t index)
{
    const struct process *record = &cutter->profile->processes.items[index];
    struct period period = period_of_record(record);

    if (record->wall_ns < 0 || strcmp(record->end, END_OPEN) == 0)
        period.end_ns = cutter->lives.processes.items[cutter->lives.of_record[index]].period.end_ns;
    return period;
}

/* Negative if the record lies that far outside the stretch. */
static int64_t overlap_of_record(const struct cutter *cutter, size_t index)
{
    struct period rest =
        clip(period_with_events(cutter, index), wanted_of(cutter, cutter->lives.of_record[index]));

    return rest.end_ns - rest.start_ns;
}

static void choose_main_records(struct cutter *cutter)
{
    for (size_t life = 0; life < cutter->lives.processes.count; life++)
        cutter->remains[life].main_record = cutter->lives.processes.items[life].record;
    for (uint32_t i = 0; i < cutter->profile->processes.count; i++) {
        if (!is_cut_here(cutter, i))
            continue;

        uint32_t *chosen = &cutter->remains[cutter->lives.of_record[i]].main_record;
        if (overlap_of_record(cutter, i) > overlap_of_record(cutter, *chosen))
            *chosen = i;
    }
}

static void cut_events(struct cutter *cutter)
{
    struct timeline *timeline = &cutter->profile->timeline;
    size_t kept = 0;

    for (size_t i = 0; i < timeline->events.count; i++) {
        struct event event = timeline->events.items[i];
        struct portion *portion = &cutter->portions[event.sample];
        uint32_t life = cutter->lives.of_sample[event.sample];

        if (life != NO_ID) {
            struct period rest =
                clip((struct period){event.start_ns, event_end(&event)}, wanted_of(cutter, life));

            portion->all_ns += event.weight_ns;
            portion->all_events++;
            if (!length_of(rest))
                continue;
            event.start_ns = rest.start_ns;
            event.weight_ns = length_of(rest);
            portion->kept_ns += event.weight_ns;
            portion->kept_events++;
        }
        timeline->events.items[kept++] = event;
    }
    timeline->events.count = kept;
}

/* Errors are worked out from counts. Where each event is one sample the count is exact, and
 * otherwise it follows the time, but what has any time was seen at least once. */
static int64_t cut_value(int64_t value, int64_t whole_ns, const struct portion *portion)
{
    if (!value || !portion->kept_ns)
        return 0;
    if (value == portion->all_events)
        return portion->kept_events;

    double share = fmin((double)portion->kept_ns / (double)MAX(whole_ns, 1), 1);
    int64_t rest = saturating_round((double)value * share);
    return rest ? rest : COMPARE(value, 0);
}

static void cut_sample(struct cutter *cutter, size_t sample, uint32_t life)
{
    const struct portion *portion = &cutter->portions[sample];
    int64_t *values = sample_values(cutter->profile, sample);
    int64_t whole_ns = cutter->time_type == NO_ID ? portion->all_ns : values[cutter->time_type];
    /* Where events were dropped, time that lacks one nearly always lies before the stretch. */
    bool is_accountable =
        cutter->lives.processes.items[life].dropped_until_ns < 0 ||
        (!portion->all_events &&
         is_lost_time(cutter->profile, cutter->profile->samples.items[sample].stack));

    if (is_present(cutter, life) && is_accountable)
        cutter->remains[life].untimed_ns += MAX(whole_ns - portion->all_ns, 0);
    for (size_t i = 0; i < cutter->profile->types.count; i++)
        values[i] = i == cutter->time_type ? MIN(portion->kept_ns, llabs(whole_ns))
                                           : cut_value(values[i], whole_ns, portion);
}

static void cut_samples(struct cutter *cutter)
{
    const struct profile *profile = cutter->profile;

    for (size_t i = 0; i < profile->samples.count; i++) {
        uint32_t life = cutter->lives.of_sample[i];

        if (life != NO_ID && !is_whole(cutter, life))
            cut_sample(cutter, i, life);
        if (life == NO_ID || cutter->time_type == NO_ID)
            continue;

        int64_t value = llabs(sample_values(profile, i)[cutter->time_type]);
        cutter->remains[life].sampled_ns += value;
        if (is_stackless_kernel_time(profile, profile->samples.items[i].stack))
            cutter->remains[life].stackless_ns += value;
    }
}

/* Levels go to the process's record of time, since that of its heap is about to be removed. The
 * level that holds when the stretch begins is moved there. */
static void cut_levels(struct cutter *cutter, bool of_base)
{
    struct profile *profile = cutter->profile;
    struct heap_level *levels = profile->timeline.heap_levels.items;
    struct heap_level *openings = xcalloc(cutter->lives.processes.count, sizeof(*openings));
    size_t kept = 0;

    for (size_t i = 0; i < cutter->lives.processes.count; i++)
        openings[i].time_ns = INT64_MIN;
    for (size_t i = 0; i < profile->timeline.heap_levels.count; i++) {
        struct heap_level level = levels[i];
        uint32_t life = cutter->lives.of_record[level.process];

        if (life == NO_ID) {
            if ((profile->processes.items[level.process].base == 1) != of_base)
                levels[kept++] = level;
            continue;
        }
        level.process = cutter->remains[life].main_record;
        if (level.time_ns > wanted_of(cutter, life).start_ns) {
            if (level.time_ns <= wanted_of(cutter, life).end_ns)
                levels[kept++] = level;
        } else if (level.time_ns >= openings[life].time_ns) {
            openings[life] = level;
        }
    }
    for (uint32_t life = 0; life < cutter->lives.processes.count; life++)
        if (openings[life].time_ns != INT64_MIN)
            levels[kept++] = (struct heap_level){wanted_of(cutter, life).start_ns,
                                                 openings[life].bytes, openings[life].process};
    profile->timeline.heap_levels.count = kept;
    free(openings);
}

/* Samples do not say which of a process's programs they belong to, so they are shared out. */
static double weight_of_record(const struct cutter *cutter, size_t index)
{
    return ((double)MAX(cutter->profile->processes.items[index].sampled_ns, 0) + 1) *
           ((double)MAX(overlap_of_record(cutter, index), 0) + 1) /
           ((double)length_of(period_with_events(cutter, index)) + 1);
}

static int64_t as_fact(int64_t number)
{
    return MIN(MAX(number, 0), MAX_FACT);
}

static void note_stretch(struct process *record, const struct run_life *run, struct period wanted)
{
    int64_t from_ns = MAX(wanted.start_ns, run->origin_ns) - run->origin_ns;
    int64_t to_ns = MAX(MIN(wanted.end_ns, run->period.end_ns), run->origin_ns) - run->origin_ns;

    if (record->run_ns < 0)
        record->run_ns = as_fact(run->period.end_ns - run->origin_ns);
    record->stretch_from_ns = MAX(record->stretch_from_ns, as_fact(from_ns));
    record->stretch_to_ns = as_fact(to_ns);
}

static void cut_record(const struct cutter *cutter, size_t index)
{
    struct process *record = &cutter->profile->processes.items[index];
    uint32_t life = cutter->lives.of_record[index];
    const struct remains *remains = &cutter->remains[life];
    struct period period = period_with_events(cutter, index);
    struct period rest = clip(period, wanted_of(cutter, life));
    double share = weight_of_record(cutter, index) / remains->records_weight;

    rest.start_ns = MIN(rest.start_ns, wanted_of(cutter, life).end_ns);

    int64_t skipped_ns = rest.start_ns - period.start_ns;

    record->time_ns = as_fact(record->time_ns + skipped_ns);
    if (record->timeline_ns >= 0)
        record->timeline_ns = as_fact(rest.start_ns);
    if (record->monotonic_ns >= 0)
        record->monotonic_ns = as_fact(record->monotonic_ns + skipped_ns);
    if (record->dropped_until_ns <= rest.start_ns)
        record->dropped_until_ns = -1;
    record->wall_ns = as_fact(length_of(rest));
    record->sampled_ns = saturating_round(share * (double)remains->sampled_ns);
    record->stackless_ns = saturating_round(share * (double)remains->stackless_ns);
}

/* Marks the records that lie outside the stretch in `is_gone`. */
static void cut_records(struct cutter *cutter, bool *is_gone)
{
    const struct lives *lives = &cutter->lives;
    struct process *records = cutter->profile->processes.items, *first = NULL;
    int64_t untimed_ns = 0;
    bool is_all_whole = true;

    for (uint32_t life = 0; life < lives->processes.count; life++) {
        is_all_whole &= is_whole(cutter, life);
        untimed_ns += cutter->remains[life].untimed_ns;
    }
    for (size_t i = 0; i < cutter->profile->processes.count; i++)
        if (is_cut_here(cutter, i))
            cutter->remains[lives->of_record[i]].records_weight += weight_of_record(cutter, i);
    for (size_t i = 0; i < cutter->profile->processes.count; i++) {
        uint32_t life = lives->of_record[i];

        if (!is_cut_here(cutter, i))
            continue;
        untimed_ns = saturating_add(untimed_ns, MAX(records[i].untimed_ns, 0));
        records[i].untimed_ns = -1;
        is_gone[i] = !is_present(cutter, life) ||
                     (cutter->remains[life].main_record != i &&
                      !overlaps(period_of_record(&records[i]), wanted_of(cutter, life)));
        if (is_gone[i])
            continue;
        first = first ? first : &records[i];
        note_stretch(&records[i], &lives->runs.items[lives->processes.items[life].run],
                     wanted_of(cutter, life));
        if (!is_whole(cutter, life))
            cut_record(cutter, i);
        /* The kernel's clocks were read only for whole lives. */
        if (!is_all_whole)
            records[i].cpu_ns = records[i].child_cpu_ns = -1;
    }
    if (first)
        first->untimed_ns = as_fact(untimed_ns);
}

static uint32_t find_time_type(const struct profile *profile)
{
    for (uint32_t i = (uint32_t)profile->types.count; i-- > 0;)
        if (strcmp(profile->types.items[i].unit, "nanoseconds") == 0)
            return i;
    return NO_ID;
}

static bool narrow_side(struct profile *profile, struct range_request request, bool *is_gone,
                        struct error *error)
{
    struct cutter cutter = {.profile = profile, .time_type = find_time_type(profile)};

    lives_find(&cutter.lives, profile, request.of_base);
    cutter.wanted = xcalloc(cutter.lives.runs.count, sizeof(*cutter.wanted));
    cutter.portions = xcalloc(profile->samples.count, sizeof(*cutter.portions));
    cutter.remains = xcalloc(cutter.lives.processes.count, sizeof(*cutter.remains));

    bool is_absent = request.of_base && !cutter.lives.runs.count;
    bool ok = is_absent || check_range(&cutter.lives, &request, cutter.wanted, error);
    if (ok) {
        choose_main_records(&cutter);
        cut_events(&cutter);
        cut_samples(&cutter);
        cut_levels(&cutter, request.of_base);
        cut_records(&cutter, is_gone);
    }
    lives_release(&cutter.lives);
    free(cutter.wanted);
    free(cutter.portions);
    free(cutter.remains);
    return ok;
}

static bool takes_all(const struct time_range *range)
{
    return range->from.kind == MOMENT_AFTER_START && !range->from.ns && !range->to.kind;
}

static void date_profile(struct profile *profile)
{
    int64_t start_ns = INT64_MAX;

    for (size_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.items[i].base != 1 && profile->processes.items[i].time_ns > 0)
            start_ns = MIN(start_ns, profile->processes.items[i].time_ns);
    if (start_ns != INT64_MAX)
        profile->time_ns = start_ns;
    profile->duration_ns = profile_elapsed_ns(profile, false);
}

bool narrow_profile(struct profile *profile, const struct time_range *range,
                    const struct time_range *base_range, struct error *error)
{
    struct range_request new = {range, false, ""}, base = {range, true, ""};

    if (is_given(base_range))
        base = (struct range_request){base_range, true, "base-"};
    if (default_type_of_kind(profile, TIME_KIND) == NO_ID)
        return fail(error, "%s: " HEAP_HAS_NO_TIMES, range_flags(base.range, base.flag_prefix));

    bool *is_gone = xcalloc(profile->processes.count, sizeof(*is_gone));
    bool ok = (!is_given(range) || narrow_side(profile, new, is_gone, error)) &&
              (takes_all(base.range) || narrow_side(profile, base, is_gone, error));

    if (ok) {
        profile_remove_processes(profile, is_gone);
        keep_kind(profile, TIME_KIND);
        profile_remove_empty_samples(profile);
        date_profile(profile);
    }
    free(is_gone);
    return ok;
}

struct stretch stretch_of(const struct profile *profile, bool of_base)
{
    struct stretch stretch = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *record = &profile->processes.items[i];

        if ((record->base == 1) != of_base || record->stretch_from_ns < 0)
            continue;
        stretch = (struct stretch){
            .is_cut = true,
            .from_ns = stretch.is_cut ? MIN(stretch.from_ns, record->stretch_from_ns)
                                      : record->stretch_from_ns,
            .to_ns = MAX(stretch.to_ns, record->stretch_to_ns),
            .run_ns = MAX(stretch.run_ns, record->run_ns),
            .untimed_ns = saturating_add(stretch.untimed_ns, MAX(record->untimed_ns, 0)),
        };
    }
    return stretch;
}

const char *format_stretch(struct stretch stretch)
{
    int64_t to_ns =
        stretch.to_ns == stretch.run_ns ? next_millisecond(stretch.to_ns) : stretch.to_ns;

    return intern_format("%s to %s", format_seconds(stretch.from_ns), format_seconds(to_ns));
}
