#include "format/live_facts.h"

#include "format/error_text.h"
#include "format/metadata.h"
#include "format/text.h"

#include <errno.h>

#define NAME_OF(names, value) ((value) < sizeof(names) / sizeof((names)[0]) ? (names)[value] : "")

enum { FACT_SIZE = 256, CONVENTIONS_VERSION = 1 };

static void put_text(const struct fact_sink *sink, const char *key, const char *value)
{
    char buffer[FACT_SIZE];
    struct text fact = text_in(buffer, sizeof buffer);

    if (!*value)
        return;
    text_add(&fact, FACT_PREFIX);
    text_add(&fact, key);
    text_add(&fact, "=");
    text_add(&fact, value);
    sink->put(sink->target, buffer);
}

static void put_in_base(const struct fact_sink *sink, const char *key, uint64_t value,
                        unsigned base)
{
    char buffer[24];
    struct text digits = text_in(buffer, sizeof buffer);

    text_add_number(&digits, value, base);
    put_text(sink, key, buffer);
}

static void put_if_set(const struct fact_sink *sink, const char *key, uint64_t value)
{
    if (value)
        put_in_base(sink, key, value, 10);
}

static void describe_rate_limit(struct text *phrase, const struct live_header *header)
{
    switch (header->rate_limit) {
    case LIVE_RATE_TICK:
        text_add(phrase, "this clock fires only on the kernel's tick");
        break;
    case LIVE_RATE_PERF_OPEN:
        text_add(phrase, "perf_event_open failed: ");
        text_add(phrase, error_text(header->rate_errno));
        if (header->rate_errno == EACCES || header->rate_errno == EPERM)
            text_add(phrase, " (it needs kernel.perf_event_paranoid at most 2, and no seccomp "
                             "filter against it)");
        break;
    case LIVE_RATE_PERF_MAP:
        text_add(phrase, "a perf event could not be mapped: ");
        text_add(phrase, error_text(header->rate_errno));
        text_add(phrase, " (each thread needs a page of locked memory: raise ulimit -l)");
        break;
    case LIVE_RATE_PERF_SECCOMP:
        text_add(phrase, "a seccomp filter rules out perf_event_open");
        break;
    case LIVE_RATE_DEEP_STACKS:
        text_add(phrase, "very deep stacks were sampled less often, to bound the cost");
        break;
    default:
        break;
    }
}

static void put_problems(const struct live_header *header, const struct fact_sink *sink)
{
    char buffer[FACT_SIZE];
    struct text phrase = text_in(buffer, sizeof buffer);

    describe_rate_limit(&phrase, header);
    put_text(sink, FACT_RATE_LIMIT, buffer);

    if (!header->timer_errno)
        return;
    phrase = text_in(buffer, sizeof buffer);
    text_add(&phrase, error_text(header->timer_errno));
    if (header->timer_errno == EAGAIN)
        text_add(&phrase, " (each thread's timer counts against ulimit -i: raise it)");
    put_text(sink, FACT_TIMER_ERROR, buffer);
}

void live_put_facts(const struct live_header *header, const struct live_tally *observed,
                    const struct fact_sink *sink)
{
    static const char *const ends[] = {END_OPEN, END_NORMAL, END_FLUSHED, END_EXEC};
    static const char *const clocks[] = {"thread", "itimer", "perf", "wall"};
    static const char *const unwinders[] = {"cfi", "fp", "libunwind"};
    char program[LIVE_NAME_SIZE + 1] = {0};

    memcpy(program, header->program, LIVE_NAME_SIZE);
    put_if_set(sink, FACT_VERSION, CONVENTIONS_VERSION);
    put_in_base(sink, FACT_RUN, header->run, 16);
    put_if_set(sink, FACT_ROOT, (header->flags & LIVE_FLAG_ROOT) != 0);
    put_if_set(sink, FACT_PID, header->pid);
    put_if_set(sink, FACT_PARENT_PID, header->parent_pid);
    put_in_base(sink, FACT_UID, header->uid, 10);
    put_text(sink, FACT_PROGRAM, program);
    put_text(sink, FACT_END, NAME_OF(ends, header->end));
    put_text(sink, FACT_CLOCK, NAME_OF(clocks, header->clock));
    put_text(sink, FACT_UNWINDER, NAME_OF(unwinders, header->unwinder));
    put_if_set(sink, FACT_FREQUENCY, header->frequency);
    if (observed->nanoseconds)
        put_if_set(sink, FACT_DELIVERED,
                   (observed->count * 1000000000 + observed->nanoseconds / 2) /
                       observed->nanoseconds);
    put_problems(header, sink);
    put_if_set(sink, FACT_FILTERED, (header->flags & LIVE_FLAG_FILTERED) != 0);
    put_if_set(sink, FACT_CPU_NS, header->cpu_ns);
    put_if_set(sink, FACT_WALL_NS, header->wall_ns);
    put_if_set(sink, FACT_CHILD_CPU_NS, header->child_cpu_ns);
    put_if_set(sink, FACT_MONOTONIC_NS, header->monotonic_ns);
}
