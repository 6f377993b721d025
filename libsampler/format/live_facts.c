#include "format/live_facts.h"

#include "base/error_text.h"
#include "base/text.h"
#include "format/metadata.h"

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
        text_add(
            phrase,
            "very deep stacks, or ones hard to walk, were sampled less often to bound the cost");
        break;
    case LIVE_RATE_PERF_THREADS:
        text_add(phrase, "only 2048 threads at a time get a perf event");
        break;
    case LIVE_RATE_PERF_SIGNAL:
        text_add(phrase, "perf events need a CPUPROFILE_TIMER_SIGNAL below 32 in this program");
        break;
    default:
        break;
    }
}

static void put_error(const struct fact_sink *sink, const char *key, int error, const char *advice)
{
    char buffer[FACT_SIZE];
    struct text phrase = text_copy(buffer, sizeof buffer, error ? error_text(error) : "");

    text_add(&phrase, advice);
    put_text(sink, key, buffer);
}

static void put_problems(const struct live_header *header, const struct fact_sink *sink)
{
    char buffer[FACT_SIZE];
    struct text phrase = text_in(buffer, sizeof buffer);

    describe_rate_limit(&phrase, header);
    put_text(sink, FACT_RATE_LIMIT, buffer);
    put_error(sink, FACT_TIMER_ERROR, header->timer_errno,
              header->timer_errno == EAGAIN
                  ? " (each thread's timer counts against ulimit -i: raise it)"
                  : "");
    put_error(sink, FACT_GROWTH_ERROR, header->growth_errno, "");
    put_if_set(sink, FACT_UNSAVED_CHILDREN, header->unsaved_children);
    if (header->conditions & LIVE_WATCHER_GAVE_UP)
        put_text(sink, FACT_WATCHER_ERROR, "it could not give up what the program gave up");
    else
        put_error(sink, FACT_WATCHER_ERROR, header->watcher_errno, "");
}

static void put_conditions(const struct live_header *header, const struct fact_sink *sink)
{
    if (header->conditions & LIVE_TIMERS_INTERRUPT)
        put_text(sink, FACT_NO_KERNEL_STACKS,
                 "on this kernel a timer that counts kernel time would cut waits short (it needs "
                 "Linux 5.9 on x86 or 5.16 on AArch64, and no gVisor)");
    else if (header->conditions & LIVE_USES_IO_URING)
        put_text(sink, FACT_NO_KERNEL_STACKS,
                 "a timer that counts kernel time would cut the program's io_uring waits short");
    else if (header->conditions & LIVE_USER_TIME_CHOSEN)
        put_text(sink, FACT_NO_KERNEL_STACKS, "CPUPROFILE_CLOCK=user counts user time alone");

    if (header->conditions & LIVE_HANDLER_REPLACED)
        put_text(sink, FACT_SIGNAL_ERROR,
                 "the profiler's signal handler was replaced by a raw system call or by a plugin "
                 "loaded with RTLD_DEEPBIND (set CPUPROFILE_TIMER_SIGNAL to a signal that it "
                 "leaves alone, such as 30)");
    else if (header->conditions & LIVE_SIGNAL_MOVED)
        put_text(sink, FACT_SIGNAL_ERROR,
                 "some threads began before the profiler chose SIGURG, and may have it blocked "
                 "(set CPUPROFILE_TIMER_SIGNAL=23 to use it from the start)");
    if (header->conditions & LIVE_WAIT_CUT_SHORT)
        put_text(sink, FACT_DISTURBED,
                 "an io_uring wait may have ended early, since its ring could not be found (set "
                 "CPUPROFILE_CLOCK=user)");
    else if (header->conditions & LIVE_WAIT_WOKEN)
        put_text(sink, FACT_DISTURBED,
                 "a wait may have ended early, since this kernel signals a thread that has "
                 "begun to wait, as gVisor does (retry on EINTR and short transfers, or profile "
                 "outside gVisor)");
}

static void put_identity(const struct live_header *header, const struct fact_sink *sink)
{
    char boot[2 * sizeof header->boot_id + 1];

    if (!header->pid_namespace)
        return;
    text_of_bytes(boot, header->boot_id, sizeof header->boot_id);
    put_if_set(sink, FACT_PID_NAMESPACE, header->pid_namespace);
    put_if_set(sink, FACT_BIRTH, header->process_birth);
    put_text(sink, FACT_BOOT, boot);
}

void live_put_facts(const struct live_header *header, const uint64_t observed[LIVE_TIME_VALUES],
                    const struct fact_sink *sink)
{
    static const char *const ends[] = {END_OPEN, END_NORMAL, END_FLUSHED, END_EXEC, END_MOVED_ON};
    static const char *const clocks[] = {"thread", "itimer", "perf", "wall", "user"};
    static const char *const unwinders[] = {"cfi", "fp", "libunwind"};
    uint64_t nanoseconds = observed[LIVE_VALUE_NANOSECONDS];
    char program[LIVE_NAME_SIZE + 1] = {0};

    __builtin_memcpy(program, header->program, LIVE_NAME_SIZE);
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
    if (nanoseconds)
        put_if_set(sink, FACT_DELIVERED,
                   (observed[LIVE_VALUE_SAMPLES] * 1000000000 + nanoseconds / 2) / nanoseconds);
    put_problems(header, sink);
    put_conditions(header, sink);
    put_if_set(sink, FACT_FILTERED, (header->flags & LIVE_FLAG_FILTERED) != 0);
    put_if_set(sink, FACT_CPU_NS, header->cpu_ns);
    put_if_set(sink, FACT_WALL_NS, header->wall_ns);
    put_if_set(sink, FACT_CHILD_CPU_NS, header->child_cpu_ns);
    put_if_set(sink, FACT_MONOTONIC_NS, header->monotonic_ns);
    put_identity(header, sink);
    if (header->part > 1 || header->end == LIVE_END_MOVED_ON)
        put_if_set(sink, FACT_PART, header->part);
}

void live_put_heap_facts(const struct live_heap *heap, const struct fact_sink *sink)
{
    bool has_mappings = heap->flags & LIVE_HEAP_HAS_MAPPINGS;

    put_in_base(sink, FACT_HEAP_INTERVAL, heap->interval, 10);
    put_if_set(sink, FACT_HEAP_FIXED, (heap->flags & LIVE_HEAP_IS_FIXED) != 0);
    if (heap->flags & LIVE_HEAP_HAS_BLOCKS)
        put_text(sink, FACT_HEAP_COUNTS, has_mappings ? "blocks,mappings" : "blocks");
    else if (has_mappings)
        put_text(sink, FACT_HEAP_COUNTS, "mappings");
    put_if_set(sink, FACT_PEAK_NS, heap->peak_ns);
    put_if_set(sink, FACT_RESIDENT, heap->resident);
    put_if_set(sink, FACT_RESIDENT_ANONYMOUS, heap->resident_anonymous);
    put_if_set(sink, FACT_RESIDENT_PEAK, heap->resident_peak);
    put_if_set(sink, FACT_PROFILER_MEMORY, heap->profiler_memory);
    put_if_set(sink, FACT_HEAP_MISSED, heap->missed);
}
