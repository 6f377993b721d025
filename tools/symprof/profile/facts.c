#include "profile/facts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "format/metadata.h"
#include "util/numbers.h"
#include "util/printable.h"
#include "util/text.h"

#define TEXT(key, member)                           \
    {                                               \
        key, offsetof(struct process, member), true \
    }
#define NUMBER(key, member)                          \
    {                                                \
        key, offsetof(struct process, member), false \
    }

static const struct fact {
    const char *key;
    size_t offset;
    bool is_text;
} facts[] = {
    TEXT(FACT_RUN, run),
    TEXT(FACT_PROGRAM, program),
    TEXT(FACT_END, end),
    TEXT(FACT_CLOCK, clock),
    TEXT(FACT_UNWINDER, unwinder),
    TEXT(FACT_RATE_LIMIT, rate_limit),
    TEXT(FACT_TIMER_ERROR, timer_error),
    NUMBER(FACT_ROOT, root),
    NUMBER(FACT_PID, pid),
    NUMBER(FACT_PARENT_PID, parent_pid),
    NUMBER(FACT_UID, uid),
    NUMBER(FACT_FREQUENCY, frequency),
    NUMBER(FACT_DELIVERED, delivered),
    NUMBER(FACT_FILTERED, filtered),
    NUMBER(FACT_CPU_NS, cpu_ns),
    NUMBER(FACT_WALL_NS, wall_ns),
    NUMBER(FACT_CHILD_CPU_NS, child_cpu_ns),
    NUMBER(FACT_MONOTONIC_NS, monotonic_ns),
    NUMBER("time_ns", time_ns),
    NUMBER("sampled_ns", sampled_ns),
    NUMBER("running", running),
    NUMBER("base", base),
    NUMBER("attached", attached),
    TEXT(FACT_NO_KERNEL_STACKS, no_kernel_stacks),
    TEXT(FACT_SIGNAL_ERROR, signal_error),
    TEXT(FACT_WATCHER_ERROR, watcher_error),
    TEXT(FACT_GROWTH_ERROR, growth_error),
    TEXT(FACT_FOLDER_ERROR, folder_error),
    TEXT(FACT_DISTURBED, disturbed),
    TEXT(FACT_BOOT, boot),
    TEXT("pid_ns_label", namespace_label),
    NUMBER(FACT_PID_NAMESPACE, pid_namespace),
    NUMBER(FACT_BIRTH, birth),
    NUMBER(FACT_UNSAVED_CHILDREN, unsaved_children),
    NUMBER(FACT_PART, last_part),
    NUMBER("first_part", first_part),
    NUMBER("parts_read", parts_read),
    NUMBER("stackless_ns", stackless_ns),
    NUMBER(FACT_RANK, rank),
    NUMBER(FACT_RANKS, ranks),
    TEXT(FACT_JOB, job),
    TEXT(FACT_FAMILY, family),
    NUMBER(FACT_WINDOW_NS, window_ns),
    NUMBER("overrun_ns", overrun_ns),
    TEXT("executable", executable),
    TEXT("title", title),
    NUMBER(FACT_HEAP_INTERVAL, heap_interval),
    NUMBER(FACT_HEAP_FIXED, heap_fixed),
    TEXT(FACT_HEAP_COUNTS, heap_counts),
    TEXT(FACT_ALLOCATOR, allocator),
    NUMBER(FACT_PEAK_NS, peak_ns),
    NUMBER(FACT_RESIDENT, resident),
    NUMBER(FACT_RESIDENT_ANONYMOUS, resident_anonymous),
    NUMBER(FACT_RESIDENT_PEAK, resident_peak),
    NUMBER(FACT_PROFILER_MEMORY, profiler_memory),
    NUMBER(FACT_HEAP_MISSED, heap_missed),
    NUMBER(FACT_DUMP, dump),
    TEXT(FACT_DUMP_REASON, dump_reason),
    TEXT(FACT_ALLOCATOR_ERROR, allocator_error),
    NUMBER("forked", forked),
    NUMBER("shared_space", shared_space),
    NUMBER("run_number", run_number),
    NUMBER("timeline_ns", timeline_ns),
    NUMBER("origin_ns", origin_ns),
    NUMBER("dropped_until_ns", dropped_until_ns),
    NUMBER("event_capacity", event_capacity),
    NUMBER("stretch_from_ns", stretch_from_ns),
    NUMBER("stretch_to_ns", stretch_to_ns),
    NUMBER("run_ns", run_ns),
    NUMBER("untimed_ns", untimed_ns),
};

static const char **text_of(const struct process *process, const struct fact *fact)
{
    return (const char **)((char *)process + fact->offset);
}

static int64_t *number_of(const struct process *process, const struct fact *fact)
{
    return (int64_t *)((char *)process + fact->offset);
}

const char *side_comment(const char *comment, const char *prefix, bool of_base)
{
    if (of_base && !starts_with(comment, SAVED_OF_BASE))
        return NULL;
    comment += of_base ? strlen(SAVED_OF_BASE) : 0;
    return starts_with(comment, prefix) ? comment + strlen(prefix) : NULL;
}

struct process unknown_process(void)
{
    struct process process = {
        .path = intern(""), .directory = intern(""), .parts_path = intern("")};

    for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++) {
        if (fact->is_text)
            *text_of(&process, fact) = intern("");
        else
            *number_of(&process, fact) = -1;
    }
    return process;
}

static void set_fact(struct process *process, const char *key, const char *value)
{
    char *end;
    long long number = strtoll(value, &end, 10);

    if (strcmp(key, FACT_PARTS_PATH) == 0)
        process->parts_path = intern(value);
    for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++) {
        if (strcmp(fact->key, key) != 0)
            continue;
        if (fact->is_text)
            *text_of(process, fact) = printable(value);
        else if (end != value && !*end && number >= 0 && number <= MAX_FACT)
            *number_of(process, fact) = number;
    }
}

void process_parse_facts(struct process *process, const char *text)
{
    char *copy = xstrdup(text);

    for (char *rest = copy; rest;) {
        char *value = strsep(&rest, "\t");
        const char *key = strsep(&value, "=");

        if (value)
            set_fact(process, key, value);
    }
    free(copy);
}

const char *process_format_facts(const struct process *process)
{
    char *text = xstrdup(FACT_VERSION "=1");

    for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++) {
        char *previous = text;

        if (fact->is_text && **text_of(process, fact))
            text = xasprintf("%s\t%s=%s", text, fact->key, *text_of(process, fact));
        else if (!fact->is_text && *number_of(process, fact) >= 0)
            text = xasprintf("%s\t%s=%" PRId64, text, fact->key, *number_of(process, fact));
        if (text != previous)
            free(previous);
    }
    return intern_owned(text);
}

void process_inherit_facts(struct process *process, const struct process *other)
{
    for (const struct fact *fact = facts; fact < facts + COUNT_OF(facts); fact++) {
        if (fact->is_text && !**text_of(process, fact))
            *text_of(process, fact) = *text_of(other, fact);
        else if (!fact->is_text && *number_of(process, fact) < 0)
            *number_of(process, fact) = *number_of(other, fact);
    }
}

struct span {
    int64_t start, end;
    bool has_peers; /* it is a rank's, or one process's part of a window */
};

static int by_start(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(((const struct span *)left)->start, ((const struct span *)right)->start);
}

static int64_t sum_spans(struct span *spans, size_t count)
{
    int64_t elapsed = 0, covered = INT64_MIN;

    sort_items(spans, count, sizeof(*spans), by_start, NULL);
    for (const struct span *span = spans; span < spans + count; span++) {
        int64_t start = span->has_peers ? MAX(span->start, covered) : span->start;

        elapsed = saturating_add(elapsed, MAX(span->end - start, 0));
        covered = span->has_peers ? MAX(covered, span->end) : covered;
    }
    return elapsed;
}

static int64_t elapsed_in_records(const struct profile *profile, bool of_base, bool of_heap)
{
    struct span *spans = xcalloc(profile->processes.count, sizeof(*spans));
    struct key_table runs = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        bool added;

        if ((process->base == 1) != of_base || is_heap_record(process) != of_heap ||
            process->wall_ns < 0)
            continue;
        struct span *run = &spans[key_table_add(&runs, process->run, strlen(process->run), &added)];
        if (added || process->time_ns < run->start)
            run->start = process->time_ns;
        if (added || process->time_ns + process->wall_ns > run->end)
            run->end = process->time_ns + process->wall_ns;
        run->has_peers |= process->rank >= 0 || *process->family;
    }

    int64_t elapsed = sum_spans(spans, key_table_count(&runs));
    key_table_release(&runs);
    free(spans);
    return elapsed;
}

int64_t profile_elapsed_ns(const struct profile *profile, bool of_base)
{
    int64_t elapsed = elapsed_in_records(profile, of_base, false);

    return elapsed ? elapsed : elapsed_in_records(profile, of_base, true);
}

void add_up_time(struct process *process, const struct profile *profile)
{
    int64_t stackless_ns = 0;

    process->sampled_ns = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        int64_t value = llabs(sample_values(profile, i)[profile_default_type(profile)]);

        process->sampled_ns += value;
        if (is_stackless_kernel_time(profile, profile->samples.items[i].stack))
            stackless_ns += value;
    }
    process->stackless_ns = stackless_ns ? stackless_ns : -1;
}

void label_with_rank(struct profile *profile, int64_t rank)
{
    /* pprof drops a label whose number is 0, unless it has a unit. */
    if (rank >= 0)
        profile_label_all(profile, (struct label){RANK_LABEL, "", RANK_LABEL, rank});
}

void label_with_process(struct profile *profile, const struct process *process)
{
    if (*process->program)
        profile_label_all(profile, (struct label){PROGRAM_LABEL, process->program, "", 0});
    if (*process->title)
        profile_label_all(profile, (struct label){TITLE_LABEL, process->title, "", 0});
    label_with_rank(profile, process->rank);
}
