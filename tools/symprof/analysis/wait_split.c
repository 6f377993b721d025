#include "analysis/wait_split.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figures.h"
#include "util/text.h"

static void add_value(struct wait_split *split, const struct wait_facts *facts, int64_t value)
{
    split->has_kinds |= facts->has_kind && value;
    split->values[facts->kind] += llabs(value);
    split->total += llabs(value);
}

struct wait_split split_waits(const struct report *report, const struct wait_labels *labels,
                              bool of_base)
{
    const struct profile *profile = report->profile;
    struct wait_split split = {0};

    for (size_t i = 0; i < profile->samples.count; i++)
        if (profile->samples.items[i].is_base == of_base)
            add_value(&split, &labels->sets[profile->samples.items[i].labels],
                      sample_values(profile, i)[report->type_index]);
    return split;
}

struct wait_split split_selected_waits(const struct report *report,
                                       const struct wait_labels *labels)
{
    struct wait_split split = {0};

    for (size_t i = 0; i < report->samples.count; i++) {
        const struct report_sample *sample = &report->samples.items[i];

        if (!sample->is_base)
            add_value(&split, &labels->sets[sample->labels], sample->cost.value);
    }
    return split;
}

static int largest_first(const void *left, const void *right, void *context)
{
    const int64_t *values = context;
    enum wait_kind a = *(const enum wait_kind *)left, b = *(const enum wait_kind *)right;

    return values[a] != values[b] ? COMPARE(values[b], values[a]) : COMPARE(a, b);
}

const char *describe_split(const struct wait_split *split)
{
    enum wait_kind order[WAIT_KIND_COUNT];
    const char *text = "";

    for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
        order[kind] = kind;
    sort_items(order, WAIT_KIND_COUNT, sizeof(*order), largest_first, split->values);
    for (size_t i = 0; i < WAIT_KIND_COUNT && split->values[order[i]]; i++)
        text = intern_format("%s%s%s %s%s", text, i ? ", " : "",
                             format_percent(split->values[order[i]], split->total).text,
                             wait_kind_name(order[i]),
                             order[i] == WAITS_FOR_CPU ? " (ready, but no core)" : "");
    return *text ? text : "none";
}

bool is_of_wall_time(const struct report *report)
{
    return strcmp(report->type.type, "wall") == 0 && strcmp(report->type.unit, "nanoseconds") == 0;
}

bool can_find_waits(const struct report *report, struct error *error)
{
    static const char remedy[] = "symprof record --wall, or CPUPROFILE_REALTIME=1";
    const char *flag = report->options->subject_flag ? report->options->subject_flag : "locks";

    if (!is_of_wall_time(report) && find_sample_type(report->profile, "wall") != NO_ID)
        return fail(error, "--%s shows wall-clock time, so it cannot show %s", flag,
                    report->type.type);
    if (!is_of_wall_time(report))
        return fail(error,
                    "--%s needs wall-clock time, but this profile has only %s. Record one with %s",
                    flag, profile_type_names(report->profile), remedy);

    struct wait_labels labels;
    bool has_states = false;

    wait_labels_read(&labels, report->profile);
    for (uint32_t set = 0; set < key_table_count(&report->profile->label_sets); set++)
        has_states |= labels.sets[set].is_timed;

    struct wait_split split = split_waits(report, &labels, false);
    wait_labels_release(&labels);
    return split.has_kinds || !split.total || (has_states && !split.values[WAITS_FOR_OTHER]) ||
           fail(error,
                "--%s needs the kind of each wait, which this profile lacks: an older libsampler "
                "or another profiler wrote it. Record it again with %s",
                flag, remedy);
}
