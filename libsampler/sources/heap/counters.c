#include "sources/heap/counters.h"

#include "sources/heap/levels.h"
#include "sources/heap/pace.h"
#include "sources/heap/weights.h"

struct recording heap_recording;
struct heap_totals heap_totals;

enum { DEVIATION_BITS = 4 };

static uint32_t summary_offset;
static uint64_t in_use_variance; /* in units of 2^DEVIATION_BITS bytes, squared */
static uint64_t sure_peak;       /* the last peak, less its margin */

static bool store_summary(const struct live_heap *content)
{
    struct store *store = &heap_recording.store;
    struct live_heap *summary = (struct live_heap *)store_allocate(store, sizeof *summary);

    if (!summary)
        return false;
    __builtin_memcpy(&summary->record + 1, &content->record + 1,
                     sizeof *summary - sizeof summary->record);
    store_publish(&summary->record, LIVE_HEAP);
    summary_offset = (uint32_t)((char *)summary - (char *)store->header);
    levels_begin(store);
    return true;
}

bool counters_begin(void)
{
    heap_totals = (struct heap_totals){0};
    in_use_variance = sure_peak = 0;
    return store_summary(&(struct live_heap){.interval = pace_interval(pace_step())});
}

bool counters_continue(const struct live_heap *summary)
{
    struct live_heap content = *summary;

    /* It counts from the start of a part. */
    content.peak_ns = 0;
    return store_summary(&content);
}

void counters_end(void)
{
    summary_offset = 0;
}

bool counters_are_open(void)
{
    return summary_offset;
}

static void *in_store(uint32_t offset)
{
    return (char *)heap_recording.store.header + offset;
}

struct live_heap *counters_summary(void)
{
    return in_store(summary_offset);
}

/* Four classes to each doubling, so that a stack with any number of sizes has few counters. Each
 * ends at a round number. */
static uint32_t size_class(uint64_t size)
{
    if (size <= 8)
        return (uint32_t)size;

    uint32_t shift = 61 - (uint32_t)__builtin_clzll(size - 1);
    return 4 * shift + (uint32_t)((size - 1) >> shift) + 1;
}

uint32_t counter_mode(struct sampled block, uint32_t kind)
{
    return kind | block.step << 8 | size_class(block.size) << 16;
}

/* In this order, so that a reader, or a kill, finds a saved peak before the change that needs it.
 */
static void put(uint64_t *value, uint64_t number)
{
    __atomic_store_n(value, number, __ATOMIC_RELEASE);
}

void counter_describe(struct sampled block)
{
    uint64_t *values = in_store(block.tally);
    bool is_loss = block.tally < sizeof(struct live_header);

    if (!is_loss && !values[LIVE_BLOCK_INTERVAL]) {
        put(&values[LIVE_BLOCK_SIZE], block.size);
        put(&values[LIVE_BLOCK_INTERVAL], pace_interval(block.step));
    }
}

uint64_t counter_peak(const uint64_t *values)
{
    return values[values[LIVE_PEAK_NUMBER] == counters_summary()->peak_number ? LIVE_PEAK_SPACE
                                                                              : LIVE_INUSE_SPACE];
}

void counter_take_over(uint32_t tally, const uint64_t *old)
{
    uint64_t *values = in_store(tally);

    put(&values[LIVE_PEAK_SPACE], counter_peak(values) + counter_peak(old));
    put(&values[LIVE_PEAK_NUMBER], counters_summary()->peak_number);
    if (tally >= sizeof(struct live_header)) {
        put(&values[LIVE_BLOCK_SIZE], old[LIVE_BLOCK_SIZE]);
        put(&values[LIVE_BLOCK_INTERVAL], old[LIVE_BLOCK_INTERVAL]);
    }
    put(&values[LIVE_INUSE_OBJECTS], values[LIVE_INUSE_OBJECTS] + old[LIVE_INUSE_OBJECTS]);
    put(&values[LIVE_INUSE_SPACE], values[LIVE_INUSE_SPACE] + old[LIVE_INUSE_SPACE]);
}

static uint64_t square_root(uint64_t number)
{
    uint64_t root = 0;

    for (uint64_t bit = UINT64_C(1) << 31; bit; bit >>= 1)
        root |= (root | bit) * (root | bit) <= number ? bit : 0;
    return root;
}

/* An estimate wanders while blocks come and go, and its highest value is mostly luck. Once the heap
 * has been turned over n times, luck alone has added about sqrt(2 ln n) standard errors. */
__attribute__((noinline)) static uint64_t margin_for_luck(void)
{
    uint64_t turnovers = heap_totals.allocated / heap_totals.in_use;
    uint64_t doublings = 63 - (uint64_t)__builtin_clzll(turnovers | 1);

    return square_root(in_use_variance * doublings / 5 * 7) << DEVIATION_BITS;
}

static ALWAYS_INLINE void note_if_peak(struct live_heap *summary)
{
    uint64_t in_use = heap_totals.in_use;
    uint64_t margin = in_use > sure_peak && in_use_variance ? margin_for_luck() : 0;

    if (in_use > sure_peak + margin) {
        sure_peak = in_use - margin;
        put(&summary->peak_bytes, in_use);
        put(&summary->peak_number, summary->peak_number + 1);
    }
}

/* `sign` is 1 or -1. */
static ALWAYS_INLINE void change_in_use(struct sampled block, struct weight weight, uint64_t sign)
{
    struct live_heap *summary = counters_summary();
    uint64_t *values = in_store(block.tally);
    uint64_t objects = sign * weight.objects, bytes = sign * weight.bytes;

    if (values[LIVE_PEAK_NUMBER] != summary->peak_number) {
        put(&values[LIVE_PEAK_SPACE], values[LIVE_INUSE_SPACE]);
        put(&values[LIVE_PEAK_NUMBER], summary->peak_number);
    }
    put(&values[LIVE_INUSE_OBJECTS], values[LIVE_INUSE_OBJECTS] + objects);
    put(&values[LIVE_INUSE_SPACE], values[LIVE_INUSE_SPACE] + bytes);
    heap_totals.in_use += bytes;
    in_use_variance += sign * (weight.bytes * (weight.bytes - block.size) >> 2 * DEVIATION_BITS);
    if (sign == 1)
        note_if_peak(summary);
    put(&summary->in_use_bytes, heap_totals.in_use);
    if (level_is_due(heap_totals.in_use))
        levels_note(&heap_recording.store, heap_totals.in_use);
}

static ALWAYS_INLINE struct weight weight_of_block(struct sampled block)
{
    return weight_of(block.size, pace_interval(block.step));
}

void count_allocation(struct sampled block)
{
    struct weight weight = weight_of_block(block);
    uint64_t *values = in_store(block.tally);

    put(&values[LIVE_ALLOC_OBJECTS], values[LIVE_ALLOC_OBJECTS] + weight.objects);
    put(&values[LIVE_ALLOC_SPACE], values[LIVE_ALLOC_SPACE] + weight.bytes);
    heap_totals.allocated += weight.bytes;
    change_in_use(block, weight, 1);
}

void count_in_use(struct sampled block)
{
    if (block.tally && summary_offset)
        change_in_use(block, weight_of_block(block), 1);
}

void count_release(struct sampled block)
{
    if (block.tally && summary_offset)
        change_in_use(block, weight_of_block(block), UINT64_MAX);
}
