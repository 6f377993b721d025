#include "sources/heap/upkeep.h"

#include "base/descriptors.h"
#include "base/proc.h"
#include "format/metadata.h"
#include "sources/heap/blocks.h"
#include "sources/heap/inherit.h"
#include "sources/heap/levels.h"
#include "sources/heap/lock.h"
#include "sources/heap/pace.h"
#include "sources/heap/places.h"
#include "store/room.h"

enum {
    COST_BETWEEN_RUNS = 1024,
    TIMES_PERIOD_NS = 20000000,
    RESIDENT_PERIOD_NS = 250000000,
    LEAST_GROWTH = 1 << 20, /* of the heap, between two readings of the resident size */
    GROWTH_PART = 16,
    /* At the default intervals, a busy program would spend its time on dumps and fill the disk. */
    PROMPT_DUMPS = 16,
    LEAST_SECONDS_BETWEEN_DUMPS = 60,
};

struct heap_status heap_status;

/* The totals at which upkeep is due. */
static struct {
    uint64_t allocated;
    uint64_t freed;
    uint64_t in_use;
    int64_t time_ns; /* 0: none */
} due;

/* Those at the last dump. */
static struct {
    uint64_t allocated;
    uint64_t freed;
    uint64_t in_use; /* the highest at any */
    int64_t time_ns;
} dumped;

static unsigned dumps_given;
static int64_t dump_given_ns;

static uint32_t spent;
static uint64_t in_use_for_reading, dated_peak;
static int64_t times_read_ns, resident_read_ns;

static uint64_t freed_bytes(void)
{
    return heap_totals.allocated + inherited_bytes() - heap_totals.in_use;
}

static uint64_t after(uint64_t start, uint64_t interval)
{
    return interval ? start + interval : UINT64_MAX;
}

static void set_due(void)
{
    const struct dump_intervals *intervals = &heap_status.settings->dump_intervals;
    uint64_t in_use_for_dump = after(dumped.in_use + 1, intervals->in_use);

    due.allocated = after(dumped.allocated, intervals->allocated);
    due.freed = after(dumped.freed, intervals->freed);
    due.in_use = in_use_for_dump < in_use_for_reading ? in_use_for_dump : in_use_for_reading;
    due.time_ns = 0;
    if (intervals->seconds)
        due.time_ns =
            dumped.time_ns ? dumped.time_ns + (int64_t)intervals->seconds * NS_PER_SECOND : 1;
}

void upkeep_begin(void)
{
    dumped = (__typeof__(dumped)){0};
    spent = dumps_given = 0;
    in_use_for_reading = LEAST_GROWTH;
    dated_peak = 0;
    times_read_ns = resident_read_ns = sys_clock_ns(CLOCK_MONOTONIC);
    set_due();
}

bool upkeep_is_due(uint32_t cost)
{
    return (spent += cost) >= COST_BETWEEN_RUNS || heap_totals.in_use >= due.in_use ||
           heap_totals.allocated >= due.allocated || level_is_due(heap_totals.in_use) ||
           (due.freed != UINT64_MAX && freed_bytes() >= due.freed) ||
           (due.time_ns && sys_clock_ns(CLOCK_MONOTONIC) >= due.time_ns);
}

static void put(uint64_t *field, uint64_t value)
{
    __atomic_store_n(field, value, __ATOMIC_RELAXED);
}

/* Returns whether there was room. */
static bool store_facts(void)
{
    static const char *const keys[HEAP_FACTS] = {FACT_ALLOCATOR, FACT_ALLOCATOR_ERROR};
    bool has_room = true;

    for (enum heap_fact fact = 0; fact < HEAP_FACTS; fact++) {
        const char *text = heap_status.facts[fact];

        if (text)
            has_room &=
                recording_add_fact(&heap_recording, keys[fact], (const char *const[]){text, NULL});
    }
    return has_room;
}

static bool store_level(void)
{
    return levels_note(&heap_recording.store, heap_totals.in_use);
}

static void put_bytes_of(uint64_t *field, const char *status, const char *name)
{
    const char *at = proc_status_field(status, name);

    while (*at == ' ' || *at == '\t')
        at++;
    if (*at)
        put(field, text_take_number(&at, 10) * 1024);
}

static void read_resident_size(void *argument)
{
    static char status[4096];
    struct live_heap *summary = argument;

    sys_read_text("/proc/self/status", status, sizeof status);
    put_bytes_of(&summary->resident, status, "VmRSS:");
    put_bytes_of(&summary->resident_anonymous, status, "RssAnon:");
    put_bytes_of(&summary->resident_peak, status, "VmHWM:");
}

static void update_summary(int64_t now_ns)
{
    struct live_heap *summary = counters_summary();

    put(&summary->interval, pace_interval(pace_step()));
    put(&summary->missed, heap_misses());
    put(&summary->profiler_memory,
        blocks_memory() + places_memory() + heap_recording.store.reserved);
    if (dated_peak != summary->peak_number || summary->in_use_bytes > summary->peak_bytes)
        put(&summary->peak_ns, (uint64_t)now_ns - heap_recording.description.monotonic_ns);
    dated_peak = summary->peak_number;
}

static void refresh(int64_t now_ns)
{
    update_summary(now_ns);
    if (!recording_is_newly_sandboxed(&heap_recording))
        run_with_private_descriptors(read_resident_size, counters_summary());
    in_use_for_reading = heap_totals.in_use + heap_totals.in_use / GROWTH_PART + LEAST_GROWTH;
    times_read_ns = resident_read_ns = now_ns;
    recording_refresh(&heap_recording);
}

/* Does `work` inside the recording, and again if the store must grow for it. */
static bool with_room(bool (*work)(void))
{
    bool is_done = false;

    while (!is_done && recording_enter(&heap_recording, WAITING_IF_NEED_BE)) {
        is_done = work();

        bool can_grow = heap_recording.store.shortage == STORE_CAN_MAKE_ROOM;
        recording_leave(&heap_recording);
        if (!is_done && !(can_grow && places_grow_store()))
            break;
    }
    return is_done;
}

void upkeep_refresh(void)
{
    with_room(store_facts);
    with_room(store_level);
    refresh(sys_clock_ns(CLOCK_MONOTONIC));
    set_due();
}

bool upkeep_open_store(void)
{
    const struct heap_settings *settings = heap_status.settings;

    if (counters_are_open())
        return true;
    recording_ensure_store(&heap_recording, WAITING_IF_NEED_BE);
    if (!with_room(counters_begin)) {
        heap_status.counts_blocks = false;
        return false;
    }
    /* Or a descendant's file would be taken for empty, and be removed at an exec that may fail. */
    if (!(heap_recording.description.flags & LIVE_FLAG_ROOT))
        __atomic_store_n(&heap_recording.store.header->sampled, 1, __ATOMIC_RELAXED);
    put(&counters_summary()->flags, (settings->interval ? LIVE_HEAP_IS_FIXED : 0) |
                                        (settings->counts_blocks ? LIVE_HEAP_HAS_BLOCKS : 0) |
                                        (settings->counts_mappings ? LIVE_HEAP_HAS_MAPPINGS : 0));
    with_room(store_facts);
    inherit_into_store();
    dumped.in_use = heap_totals.in_use;
    refresh(sys_clock_ns(CLOCK_MONOTONIC));
    set_due();
    return true;
}

void upkeep_note_dump(void)
{
    dumped.allocated = heap_totals.allocated;
    dumped.freed = freed_bytes();
    if (heap_totals.in_use > dumped.in_use)
        dumped.in_use = heap_totals.in_use;
    dumped.time_ns = sys_clock_ns(CLOCK_MONOTONIC);
    set_due();
}

static const char *reason_for_dump(int64_t now_ns)
{
    if (heap_totals.allocated >= due.allocated)
        return "HEAP_PROFILE_ALLOCATION_INTERVAL";
    if (freed_bytes() >= due.freed)
        return "HEAP_PROFILE_DEALLOCATION_INTERVAL";
    if (heap_totals.in_use >= after(dumped.in_use + 1, heap_status.settings->dump_intervals.in_use))
        return "HEAP_PROFILE_INUSE_INTERVAL";
    return due.time_ns && now_ns >= due.time_ns ? "HEAP_PROFILE_TIME_INTERVAL" : NULL;
}

static bool may_dump(int64_t now_ns)
{
    if (recording_is_newly_sandboxed(&heap_recording) ||
        (heap_status.settings->dump_intervals.are_defaults && dumps_given >= PROMPT_DUMPS &&
         now_ns - dump_given_ns < LEAST_SECONDS_BETWEEN_DUMPS * NS_PER_SECOND))
        return false;
    dumps_given += dumps_given < PROMPT_DUMPS;
    dump_given_ns = now_ns;
    return true;
}

const char *upkeep_run(void)
{
    int64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);
    const char *reason = reason_for_dump(now_ns);

    pace_review(spent, blocks_count());
    spent = 0;
    if (level_is_due(heap_totals.in_use))
        with_room(store_level);
    update_summary(now_ns);
    if (heap_totals.in_use >= in_use_for_reading ||
        now_ns - resident_read_ns >= RESIDENT_PERIOD_NS) {
        refresh(now_ns);
    } else if (now_ns - times_read_ns >= TIMES_PERIOD_NS) {
        times_read_ns = now_ns;
        recording_refresh_times(&heap_recording);
    }
    if (reason)
        upkeep_note_dump();
    set_due();
    return reason && may_dump(now_ns) ? reason : NULL;
}
