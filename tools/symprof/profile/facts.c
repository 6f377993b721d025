#include "profile/facts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
};

static const char **text_of(const struct process *process, const struct fact *fact)
{
    return (const char **)((char *)process + fact->offset);
}

static int64_t *number_of(const struct process *process, const struct fact *fact)
{
    return (int64_t *)((char *)process + fact->offset);
}

struct process unknown_process(void)
{
    struct process process = {.directory = intern(""), .parts_path = intern("")};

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

int64_t profile_elapsed_ns(const struct profile *profile, bool of_base)
{
    struct span {
        int64_t start, end;
    } *spans = xcalloc(profile->processes.count, sizeof(*spans));
    struct key_table runs = {0};
    int64_t elapsed = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        struct span own = {process->time_ns, process->time_ns + process->wall_ns};
        bool added;

        if ((process->base == 1) != of_base || process->wall_ns < 0)
            continue;
        struct span *run = &spans[key_table_add(&runs, process->run, strlen(process->run), &added)];
        if (added || own.start < run->start)
            run->start = own.start;
        if (added || own.end > run->end)
            run->end = own.end;
    }
    for (size_t i = 0; i < key_table_count(&runs); i++)
        elapsed = saturating_add(elapsed, spans[i].end - spans[i].start);
    key_table_release(&runs);
    free(spans);
    return elapsed;
}
