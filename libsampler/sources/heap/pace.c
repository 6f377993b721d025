#include "sources/heap/pace.h"

#include "base/process.h"
#include "sources/heap/weights.h"

enum {
    LAST_STEP = 4,
    NS_PER_COST = 100,
    /* A step lasts for at least this cost, and then for as long as it takes at most this part of
     * the process's CPU time. */
    EXACT_ALLOWANCE = 1 << 17,
    SAMPLED_ALLOWANCE = 1 << 14,
    TOLERATED_PART = 256,
    /* A table of half a million entries holds this many blocks to the last step. */
    EXACT_LIVE_BLOCKS = 1 << 17,
    LIVE_BLOCKS_PER_STEP = 1 << 14,
};

struct pace heap_pace = {EXACT_STEP, {EXACT_INTERVAL, 2 << 10, 16 << 10, 128 << 10, 512 << 10}};

static bool is_fixed;
static uint32_t spent;
static int64_t cpu_before_ns;

static void go_on_at(unsigned step)
{
    heap_pace.step = step;
    spent = 0;
    cpu_before_ns = process_cpu_ns();
}

void pace_begin(uint32_t fixed_interval)
{
    is_fixed = fixed_interval;
    if (fixed_interval > EXACT_INTERVAL)
        heap_pace.intervals[LAST_STEP] = fixed_interval;
    go_on_at(fixed_interval > EXACT_INTERVAL ? LAST_STEP : EXACT_STEP);
}

void pace_review(uint32_t cost, size_t live_blocks)
{
    unsigned step = pace_step();

    if (is_fixed || step == LAST_STEP)
        return;
    spent += cost;
    if (live_blocks > EXACT_LIVE_BLOCKS + step * LIVE_BLOCKS_PER_STEP)
        go_on_at(step + 1);
    else if (spent >= (step == EXACT_STEP ? EXACT_ALLOWANCE : SAMPLED_ALLOWANCE))
        go_on_at(step + ((int64_t)spent * NS_PER_COST * TOLERATED_PART >
                         process_cpu_ns() - cpu_before_ns));
}
