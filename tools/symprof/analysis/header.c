#include "analysis/header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/diagnose_timeline.h"
#include "analysis/figures.h"
#include "analysis/heap_header.h"
#include "analysis/programs.h"
#include "analysis/sites.h"
#include "analysis/verdict.h"
#include "analysis/wait_split.h"
#include "util/numbers.h"
#include "util/printable.h"
#include "util/text.h"

enum { MAX_PROGRAMS_NAMED = 6 };

#define ADD_LINE(report, ...) ARRAY_PUSH((report)->header, intern_format(__VA_ARGS__))

/* Marks the modules that the new side's stacks pass through, if there is a choice of programs. */
static bool *find_used_mappings(const struct profile *profile)
{
    bool *used = xcalloc(profile->mappings.count, sizeof(*used));
    size_t programs = 0;

    for (size_t i = 0; i < profile->mappings.count; i++)
        programs += profile->mappings.items[i].is_main;
    for (size_t i = 0; programs > 1 && i < profile->samples.count; i++) {
        size_t depth;
        const uint32_t *stack = profile_stack(profile, profile->samples.items[i].stack, &depth);

        while (!profile->samples.items[i].is_base && depth--)
            if (profile->locations.items[stack[depth]].mapping != NO_ID)
                used[profile->locations.items[stack[depth]].mapping] = true;
    }
    return used;
}

/* The names for the line "File:", each once. */
struct file_line {
    struct key_table names;
    const char *list, *build_id;
};

static void add_file(struct file_line *line, const char *name, const struct mapping *mapping)
{
    bool added;
    uint32_t place = key_table_add(&line->names, name, strlen(name), &added);

    if (added && place < MAX_PROGRAMS_NAMED)
        line->list = intern_format("%s%s%s", line->list, place ? ", " : "", name);
    if (added)
        line->build_id = place ? "" : mapping->build_id;
}

/* A mapping has the path of a link's target, and only its process knows the link. Marks the
 * mappings that are so accounted for. */
static void add_started_programs(struct file_line *line, const struct report *report, bool *used)
{
    const struct profile *profile = report->profile;
    program_list programs = list_programs(report, false);
    struct key_table paths = {0};
    ARRAY(uint32_t) mappings = {0};

    for (uint32_t i = 0; i < profile->mappings.count; i++) {
        const struct mapping *mapping = &profile->mappings.items[i];
        const char *path = mapping->is_main ? printable(mapping->path) : "";

        if (*path && key_table_add(&paths, path, strlen(path), NULL) >= mappings.count)
            ARRAY_PUSH(mappings, i);
    }
    for (size_t i = 0; i < programs.count && (!i || programs.items[i].weight > 0); i++) {
        const char *path = programs.items[i].executable;
        uint32_t id = key_table_find(&paths, path, strlen(path));

        if (id < mappings.count) {
            add_file(line, programs.items[i].name, &profile->mappings.items[mappings.items[id]]);
            used[mappings.items[id]] = false;
        }
    }
    key_table_release(&paths);
    free(mappings.items);
    free(programs.items);
}

/* Names the programs that have samples, or failing that the first. */
static void describe_programs(struct report *report)
{
    const struct profile *profile = report->profile;
    bool *used = find_used_mappings(profile);
    struct file_line line = {.list = "", .build_id = ""};

    add_started_programs(&line, report, used);
    for (int any = 0; any <= 1; any++) {
        for (uint32_t i = 0; i < profile->mappings.count; i++) {
            const char *name = base_name(module_path(profile, i));

            if (profile->mappings.items[i].is_main && *name && (any ? !*line.list : used[i]))
                add_file(&line, name, &profile->mappings.items[i]);
        }
    }

    size_t count = key_table_count(&line.names);
    if (count > MAX_PROGRAMS_NAMED)
        ADD_LINE(report, "File: %s and %zu more", line.list, count - MAX_PROGRAMS_NAMED);
    else if (count)
        ADD_LINE(report, "File: %s", line.list);
    if (*line.build_id)
        ADD_LINE(report, "Build ID: %s", line.build_id);
    key_table_release(&line.names);
    free(used);
}

static void describe_ranks(struct report *report)
{
    struct key_table ranks = {0};
    int64_t in_job = -1;

    for (size_t i = 0; i < report->profile->processes.count; i++) {
        const struct process *process = &report->profile->processes.items[i];

        if (process->base != 1 && process->rank >= 0) {
            key_table_add(&ranks, &process->rank, sizeof(process->rank), NULL);
            in_job = process->ranks > in_job ? process->ranks : in_job;
        }
    }
    if (key_table_count(&ranks))
        ADD_LINE(report, "Ranks: %zu%s", key_table_count(&ranks),
                 in_job > 0 ? intern_format(" of %" PRId64, in_job) : "");
    key_table_release(&ranks);
}

static void describe_time(struct report *report, const struct totals *totals)
{
    const struct profile *profile = report->profile;
    struct figure total = format_quantity(totals->value, report->type.unit);
    struct figure date = format_date(profile->time_ns);

    if (*date.text)
        ADD_LINE(report, "Time: %s", date.text);
    if (report->measure.heap || report->measure.is_contention)
        ADD_LINE(
            report, "%sTotal = %s%s",
            profile->duration_ns
                ? intern_format("Duration: %s, ", format_duration(profile->duration_ns).text)
                : "",
            total.text,
            has_errors(&report->noise) && !report->is_comparison
                ? intern_format(" ±%s", format_quantity(cost_error(&report->noise, report->whole),
                                                        report->type.unit)
                                            .text)
                : "");
    else if (!profile->duration_ns)
        ADD_LINE(report, "Total samples = %s", total.text);
    else if (strcmp(report->type.unit, "nanoseconds") != 0)
        ADD_LINE(report, "Duration: %s, Total samples = %s",
                 format_duration(profile->duration_ns).text, total.text);
    else
        ADD_LINE(report, "Duration: %s, Total samples = %s (%s)",
                 format_duration(profile->duration_ns).text, total.text,
                 format_percent(totals->value, profile->duration_ns).text);
}

/* Over the processes that asked for this rate, each by its time; 0 if unknown. */
static int64_t mean_delivered(const struct profile *profile, int64_t frequency)
{
    double sum = 0, weights = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        double weight = process->sampled_ns > 0 ? (double)process->sampled_ns : 1;

        if (process->base == 1 || process->frequency != frequency || process->delivered <= 0)
            continue;
        sum += weight * (double)process->delivered;
        weights += weight;
    }
    return weights > 0 ? saturating_round(sum / weights) : 0;
}

static void describe_sampling(struct report *report, const struct totals *totals)
{
    const struct process *busiest = NULL;

    for (size_t i = 0; i < report->profile->processes.count; i++) {
        const struct process *process = &report->profile->processes.items[i];

        if (is_on_side(report, process, false) &&
            (!busiest || process->sampled_ns > busiest->sampled_ns))
            busiest = process;
    }
    if (!busiest || busiest->frequency <= 0)
        return;

    int64_t delivered = mean_delivered(report->profile, busiest->frequency);
    ADD_LINE(report, "Sampling: %" PRId64 " samples%s, %" PRId64 " Hz asked%s%s", totals->count,
             totals->processes > 1 ? intern_format(" in %" PRId64 " processes", totals->processes)
                                   : "",
             busiest->frequency,
             delivered > 0 ? intern_format(", %" PRId64 " Hz delivered", delivered) : "",
             *busiest->clock ? intern_format(" (%s clock)", busiest->clock) : "");
}

static void describe_waits(struct report *report)
{
    struct wait_labels labels;

    wait_labels_read(&labels, report->profile);

    struct wait_split all = split_waits(report, &labels, false);
    struct wait_split selected = split_selected_waits(report, &labels);
    if (all.has_kinds)
        ADD_LINE(report, "Waits: %s", describe_split(&all));
    if (all.has_kinds && selected.total && report->samples.count < report->profile->samples.count &&
        report->filters.count)
        ADD_LINE(report, "Waits after the filters: %s", describe_split(&selected));
    wait_labels_release(&labels);
}

static void describe_shares(struct report *report, const struct totals *totals)
{
    int64_t sampled = totals->value - totals->lost, on_cpu = totals->user + totals->kernel;

    /* A sample weighs a whole period, and a process that gets none leaves no record of its time. */
    if (totals->is_cpu_time && totals->cpu_ns && totals->processes > 1 &&
        sampled - totals->cpu_ns > totals->cpu_ns / 20)
        ADD_LINE(report,
                 "Coverage: %s sampled in processes that used %s; brief ones stand for others "
                 "that got no sample",
                 format_duration(sampled).text, format_duration(totals->cpu_ns).text);
    else if (totals->is_cpu_time && totals->cpu_ns)
        ADD_LINE(report, "Coverage: %s of the CPU time is sampled (%s of %s)",
                 format_percent(sampled, totals->cpu_ns).text, format_duration(sampled).text,
                 format_duration(totals->cpu_ns).text);
    if (totals->running + totals->blocked)
        ADD_LINE(report, "State: %s running, %s blocked, over all threads",
                 format_percent(totals->running, totals->value).text,
                 format_percent(totals->blocked, totals->value).text);
    if (totals->is_wall_time)
        describe_waits(report);
    if (on_cpu)
        ADD_LINE(report, "Mode: %s user, %s kernel", format_percent(totals->user, on_cpu).text,
                 format_percent(totals->kernel, on_cpu).text);
}

static const char *describe_runs(const struct report *report, bool of_base)
{
    struct run_range range = range_of_runs(report, of_base);

    return intern_format("%" PRIu32 " runs of %s to %s", report->run_counts[of_base],
                         format_quantity(range.least, report->type.unit).text,
                         format_quantity(range.most, report->type.unit).text);
}

static void describe_base(struct report *report)
{
    program_list programs = list_programs(report, true);

    ADD_LINE(report, "Base: %s%s%s", name_of_base(report->profile),
             programs.count ? intern_format(" (%s)", programs.items[0].name) : "",
             report->run_counts[1] > 1 ? intern_format(", %s", describe_runs(report, true)) : "");
    free(programs.items);
}

static void describe_comparison(struct report *report)
{
    struct cost sum = report->selected;
    bool has_runs = report->run_counts[0] > 1 || report->run_counts[1] > 1;
    double scale = report->run_counts[0] ? report->runs.items[report->runs.count - 1].scale : 1;

    describe_base(report);
    if (has_runs && report->options->normalize)
        ADD_LINE(report, "Normalized: each run is scaled to the mean of the base's");
    else if (scale != 1)
        ADD_LINE(report, "Normalized: new values are multiplied by %.4g", scale);
    ADD_LINE(report, "Change: %s%s%s, from %s in the base to %s%s",
             format_change(report, sum.value).text, format_error(report, sum).text,
             sum.base ? intern_format(" (%s%s)", sum.value < 0 ? "-" : "+",
                                      format_percent(sum.value, sum.base).text)
                      : "",
             format_value(report, sum.base).text, format_value(report, cost_now(sum)).text,
             !has_runs ? ""
             : report->runs_shown == 1
                 ? ", in the mean run"
                 : intern_format(", in %" PRIu64 " mean runs", report->runs_shown));
}

void write_header(struct report *report, const struct totals *totals)
{
    const struct profile *profile = report->profile;

    describe_programs(report);
    for (size_t i = 0; i < profile->comments.count; i++)
        if (profile->comments.items[i][0] != '#')
            ARRAY_PUSH(report->header, profile->comments.items[i]);
    ADD_LINE(report, "Type: %s", report->type.type);
    if (profile->doc_url && *profile->doc_url)
        ADD_LINE(report, "Doc: %s", profile->doc_url);
    describe_time(report, totals);
    describe_timeline(report);
    if (report->measure.heap)
        describe_heap(report, totals);
    else
        describe_sampling(report, totals);
    describe_ranks(report);
    if (report->run_counts[0] > 1)
        ADD_LINE(report, "Repeated: %s%s", describe_runs(report, false),
                 report->is_comparison ? "" : ", summed");
    describe_shares(report, totals);
    if (report->filters.count)
        ADD_LINE(report, "Active filters:");
    for (size_t i = 0; i < report->filters.count; i++)
        ADD_LINE(report, "   %s", report->filters.items[i]);
    if (report->is_comparison)
        describe_comparison(report);
}
