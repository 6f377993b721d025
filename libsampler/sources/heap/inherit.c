#include "sources/heap/inherit.h"

#include "base/hash.h"
#include "format/live_reader.h"
#include "sources/heap/blocks.h"
#include "sources/heap/lock.h"
#include "sources/heap/mappings.h"
#include "sources/heap/places.h"
#include "sources/heap/table.h"

static struct {
    void *memory;
    size_t size;
} parent_store;

static struct live_reader parent_reader;
static struct table *moved; /* from the parent's tallies to ours */
static uint64_t inherited;

void inherit_at_fork(void)
{
    if (heap_is_in_flux) {
        /* The blocks are still counted in the parent. */
        parent_store.memory = NULL;
        moved = NULL;
        mappings_abandon();
        blocks_clear();
        heap_note_miss();
    } else if (counters_are_open()) {
        parent_store.memory = heap_recording.store.header;
        parent_store.size = heap_recording.store.capacity;
    }
    heap_is_in_flux = false;
    inherited = 0;
}

bool inherit_is_pending(void)
{
    return parent_store.memory;
}

static uint64_t hash_of(uint64_t tally)
{
    return hash_add(0, tally);
}

static uint32_t copy_counter(struct sampled block)
{
    struct live_sample sample;

    if (block.tally < sizeof(struct live_header))
        return block.tally;
    if (!live_sample_at(&parent_reader, block.tally - offsetof(struct live_counter, values),
                        &sample))
        return place_of_no_memory();
    block.size = sample.values[LIVE_BLOCK_SIZE];
    block.tally = place_of_frames(sample.frames, sample.depth, sample.context,
                                  counter_mode(block, sample.heap_mode | LIVE_HEAP_INHERITED));
    if (!block.tally)
        return place_of_no_memory();
    counter_describe(block);
    return block.tally;
}

static uint32_t move_to_own_store(struct sampled block)
{
    struct table_entry *entry =
        table_make_room(&moved, hash_of) ? table_probe(moved, hash_of, block.tally) : NULL;
    uint32_t tally = entry && entry->key ? (uint32_t)entry->value : copy_counter(block);

    if (entry)
        table_fill(moved, entry, block.tally, tally);
    block.tally = tally;
    count_in_use(block);
    return tally;
}

void inherit_into_store(void)
{
    inherited = 0;
    if (!parent_store.memory)
        return;
    heap_is_in_flux = true;
    live_reader_glance(&parent_reader, parent_store.memory, parent_store.size);
    blocks_move_all(move_to_own_store);
    mappings_move_all(move_to_own_store);
    inherit_end();
    inherited = heap_totals.in_use;
    heap_is_in_flux = false;
}

uint64_t inherited_bytes(void)
{
    return inherited;
}

void inherit_end(void)
{
    table_release(&moved);
    if (parent_store.memory)
        SYS(SYS_munmap, parent_store.memory, parent_store.size);
    parent_store.memory = NULL;
}
