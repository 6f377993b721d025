#include "sources/heap/events.h"

#include "sources/heap/blocks.h"
#include "sources/heap/carry.h"
#include "sources/heap/lock.h"
#include "sources/heap/mappings.h"
#include "sources/heap/pace.h"
#include "sources/heap/places.h"
#include "sources/heap/upkeep.h"

struct event {
    uintptr_t address;
    struct sampled sampled;
    bool is_mapping;
    const struct call_site *site;
    uint64_t stack_hash;
    uint32_t cost;
    unsigned serial;
    const char *dump_reason;
};

static void run_upkeep(void *argument)
{
    struct event *event = argument;

    if (counters_are_open())
        event->dump_reason = upkeep_run();
}

static void do_carefully(void (*work)(void *), struct event *event)
{
    heap_do_carefully(work, event);
    if (event->dump_reason)
        heap_status.settings->dump(event->dump_reason);
}

static uint32_t cut_mappings(const struct event *event)
{
    heap_is_in_flux = true;

    uint32_t tally = mappings_cut(event->address, event->address + (uintptr_t)event->sampled.size);
    heap_is_in_flux = false;
    return tally;
}

/* So that its release will be noticed. Returns false without memory. */
static bool list(const struct event *event)
{
    if (event->is_mapping) {
        cut_mappings(event);
        heap_is_in_flux = true;

        bool is_listed = mappings_add(event->address, event->sampled);
        heap_is_in_flux = false;
        return is_listed;
    }
    if (!blocks_make_room())
        return false;
    count_release(blocks_add(event->address, event->sampled));
    return true;
}

static void record_carefully(void *argument)
{
    struct event *event = argument;
    uint32_t mode = counter_mode(event->sampled, event->is_mapping ? LIVE_HEAP_MAPPING : 0);

    if (!heap_status.is_on || !upkeep_open_store())
        return;
    event->sampled.tally = place_find(event->site, event->stack_hash, mode, &event->cost);
    if (event->sampled.tally == place_of_full_store() && carry_to_next_part()) {
        if (!upkeep_open_store())
            return;
        upkeep_refresh();
        event->sampled.tally = place_find(event->site, event->stack_hash, mode, &event->cost);
    }
    if (event->sampled.tally && list(event)) {
        counter_describe(event->sampled);
        count_allocation(event->sampled);
    } else {
        /* Its end will not be seen, so it must not stay in use. */
        event->sampled.tally = place_of_no_memory();
        count_allocation(event->sampled);
        count_release(event->sampled);
        heap_note_miss();
    }
    if (upkeep_is_due(event->cost))
        run_upkeep(event);
}

void heap_record_block(uintptr_t address, size_t size, unsigned step, const struct call_site *site)
{
    struct sampled block = {0, step, blocks_kept_size(size)};
    uint32_t cost = step == EXACT_STEP ? COST_OF_EXACT : COST_OF_SAMPLE;
    bool is_upkeep_due = false;

    blocks_warm(address);

    uint64_t stack_hash = place_hash_stack(site, &cost);
    if (stack_hash) {
        if (!heap_lock(HOLDER_QUICK))
            return;
        if (blocks_have_room() &&
            (block.tally = place_recall(stack_hash, counter_mode(block, 0)))) {
            count_release(blocks_add(address, block));
            count_allocation(block);
            is_upkeep_due = upkeep_is_due(cost);
        }
        heap_unlock();
    }
    if (!block.tally || is_upkeep_due)
        do_carefully(block.tally ? run_upkeep : record_carefully,
                     &(struct event){address, block, false, site, stack_hash, cost, 0, NULL});
}

void heap_record_mapping(uintptr_t start, size_t size, const struct call_site *site)
{
    do_carefully(record_carefully, &(struct event){.address = start,
                                                   .sampled = {0, EXACT_STEP, size},
                                                   .is_mapping = true,
                                                   .site = site});
}

struct released heap_release_block(uintptr_t address)
{
    struct released released = {0};

    if (!heap_lock(HOLDER_QUICK))
        return released;
    released.sampled = blocks_take(address);
    released.serial = heap_recording.serial;
    count_release(released.sampled);

    bool is_upkeep_due = released.sampled.tally && counters_are_open() && upkeep_is_due(0);
    heap_unlock();
    if (is_upkeep_due)
        do_carefully(run_upkeep, &(struct event){0});
    return released;
}

static void release_range_carefully(void *argument)
{
    struct event *event = argument;

    event->sampled.tally = cut_mappings(event);
    event->serial = heap_recording.serial;
}

struct released heap_release_range(uintptr_t start, size_t size)
{
    struct event event = {.address = start, .sampled = {0, EXACT_STEP, size}};

    do_carefully(release_range_carefully, &event);
    return (struct released){event.sampled, event.serial, true};
}

static void undo_carefully(void *argument)
{
    const struct event *event = argument;

    if (!heap_status.is_on)
        return;
    if (event->serial == heap_recording.serial && list(event))
        count_in_use(event->sampled);
    else
        heap_note_miss();
}

void heap_undo_release(uintptr_t address, const struct released *released)
{
    if (released->sampled.tally)
        do_carefully(undo_carefully, &(struct event){.address = address,
                                                     .sampled = released->sampled,
                                                     .is_mapping = released->is_mapping,
                                                     .serial = released->serial});
}
