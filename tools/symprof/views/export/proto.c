/* --proto: the symbolized profile as pprof. */
#include <stdlib.h>

#include "profile/pprof_writer.h"
#include "profile/timeline.h"
#include "util/numbers.h"
#include "views/views.h"

/* A profile of the report's samples alone, with the ids of the original's functions, mappings and
 * processes. */
struct rebuilder {
    const struct report *report;
    struct profile profile;
    ARRAY(struct line) lines;
    ARRAY(uint32_t) stack;
    ARRAY(struct label) labels;
    uint32_t *samples; /* the new id of each of the original's, or NO_ID */
};

/* Filters remove single frames, so a location is made anew from the lines that it has left. */
static uint32_t rebuild_stack(struct rebuilder *rebuilder, const struct report_sample *sample)
{
    const struct report *report = rebuilder->report;

    rebuilder->stack.count = rebuilder->lines.count = 0;
    for (size_t i = 0; i < sample->depth; i++) {
        const struct frame *frame = &report->frames.items[sample->frames[i]];
        const struct location *location = &report->profile->locations.items[frame->location];

        if (frame->recorded)
            ARRAY_PUSH(rebuilder->lines, *frame->recorded);
        if (frame->is_inlined && i + 1 < sample->depth &&
            report->frames.items[sample->frames[i + 1]].location == frame->location)
            continue;
        ARRAY_PUSH(rebuilder->stack,
                   profile_add_location(&rebuilder->profile, location->mapping, location->address,
                                        rebuilder->lines.items, rebuilder->lines.count));
        rebuilder->lines.count = 0;
    }
    return profile_add_stack(&rebuilder->profile, rebuilder->stack.items, rebuilder->stack.count);
}

static uint32_t rebuild_labels(struct rebuilder *rebuilder, uint32_t set)
{
    size_t count;
    const struct label *labels = profile_labels(rebuilder->report->profile, set, &count);

    rebuilder->labels.count = 0;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(rebuilder->labels, labels[i]);
    return profile_add_labels(&rebuilder->profile, rebuilder->labels.items, count);
}

static bool rebuild_samples(struct rebuilder *rebuilder, struct error *error)
{
    const struct report *report = rebuilder->report;
    int64_t *values = xcalloc(report->profile->types.count, sizeof(*values));
    bool subtracts = report->options->base == BASE_SUBTRACTED, ok = true;

    for (size_t i = 0; ok && i < report->samples.count; i++) {
        const struct report_sample *own = &report->samples.items[i];
        struct sample sample = {rebuild_stack(rebuilder, own),
                                rebuild_labels(rebuilder, own->labels), own->is_base && !subtracts};

        /* Runs stay apart in a comparison, but a difference must be one of means. */
        double factor =
            report->runs.items[own->cost.run].scale *
            (subtracts ? (double)report->runs_shown / report->run_counts[own->is_base] : 1);

        for (size_t k = 0; k < report->profile->types.count; k++) {
            values[k] = sample_values(report->profile, own->source)[k];
            if (factor != 1)
                values[k] = saturating_round((double)values[k] * factor);
            if (own->is_base && subtracts)
                values[k] = -values[k];
        }
        ok = profile_add_sample(&rebuilder->profile, sample, values, error);
        rebuilder->samples[own->source] = profile_find_sample(&rebuilder->profile, sample);
    }
    free(values);
    return ok;
}

/* Events cannot follow values that were subtracted or scaled. */
static bool rebuild_timeline(struct rebuilder *rebuilder, struct error *error)
{
    const struct report *report = rebuilder->report;
    struct profile *profile = &rebuilder->profile;
    uint32_t *processes = xcalloc(profile->processes.count, sizeof(*processes));

    for (uint32_t i = 0; i < profile->processes.count; i++)
        processes[i] = i;
    profile->timeline.is_skipped =
        report->options->base == BASE_SUBTRACTED || report->options->normalize;

    bool ok =
        timeline_merge(profile, &report->profile->timeline, rebuilder->samples, processes, error);
    free(processes);
    return ok;
}

static void copy_all_but_samples(struct profile *copy, const struct profile *original)
{
    *copy = (struct profile){
        .period_type = original->period_type,
        .default_type = original->default_type,
        .doc_url = original->doc_url,
        .period = original->period,
        .time_ns = original->time_ns,
        .duration_ns = original->duration_ns,
    };
    for (size_t i = 0; i < original->types.count; i++)
        ARRAY_PUSH(copy->types, original->types.items[i]);
    for (size_t i = 0; i < original->mappings.count; i++)
        ARRAY_PUSH(copy->mappings, original->mappings.items[i]);
    for (size_t i = 0; i < original->functions.count; i++)
        ARRAY_PUSH(copy->functions, original->functions.items[i]);
    for (size_t i = 0; i < original->comments.count; i++)
        ARRAY_PUSH(copy->comments, original->comments.items[i]);
    for (size_t i = 0; i < original->processes.count; i++) {
        struct process process = original->processes.items[i];

        /* What was filtered out must not look like time or memory that the profiler missed. */
        process.cpu_ns = process.child_cpu_ns = -1;
        process.resident = process.resident_anonymous = process.resident_peak = -1;
        ARRAY_PUSH(copy->processes, process);
    }
}

int view_proto(const struct report *report, const struct view_options *options, FILE *out)
{
    (void)options;

    const struct analysis_options *asked = report->options;

    if (!report->filters.count && asked->base != BASE_SUBTRACTED && !asked->normalize &&
        !asked->no_inlines) {
        pprof_write(report->profile, out);
        return STATUS_OK;
    }

    struct rebuilder rebuilder = {.report = report};
    struct error error;

    copy_all_but_samples(&rebuilder.profile, report->profile);
    rebuilder.samples = xcalloc(report->profile->samples.count, sizeof(*rebuilder.samples));
    for (size_t i = 0; i < report->profile->samples.count; i++)
        rebuilder.samples[i] = NO_ID;

    bool ok = rebuild_samples(&rebuilder, &error) && rebuild_timeline(&rebuilder, &error);
    if (ok)
        pprof_write(&rebuilder.profile, out);
    else
        complain("cannot write the profile: %s", error.text);
    profile_release(&rebuilder.profile);
    free(rebuilder.lines.items);
    free(rebuilder.stack.items);
    free(rebuilder.labels.items);
    free(rebuilder.samples);
    return ok ? STATUS_OK : STATUS_ERROR;
}
