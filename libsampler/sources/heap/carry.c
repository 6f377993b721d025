#include "sources/heap/carry.h"

#include "format/live_reader.h"
#include "sources/heap/blocks.h"
#include "sources/heap/lock.h"
#include "sources/heap/mappings.h"
#include "sources/heap/places.h"
#include "store/room.h"

/* A look at all counters takes about as long as one new stack for each so many of them. */
enum { COUNTERS_PER_STACK = 64 };

static struct full_store full;
static struct live_reader reader;
static uint32_t stacks_until_next_try;

void carry_begin(void)
{
    stacks_until_next_try = 0;
}

static bool must_be_carried(const uint64_t *values)
{
    return values[LIVE_INUSE_OBJECTS] || values[LIVE_INUSE_SPACE] || counter_peak(values);
}

static struct live_counter *next_counter(size_t *position)
{
    return (struct live_counter *)live_next_counter(&reader, position);
}

/* A part that began more than half full would soon end, and gain little. */
static bool is_worth_while(void)
{
    uint32_t all = 0, carried = 0;
    const struct live_counter *counter;

    live_reader_glance(&reader, heap_recording.store.header, heap_recording.store.capacity);
    for (size_t position = 0; (counter = next_counter(&position)); all++)
        carried += must_be_carried(counter->values);
    stacks_until_next_try = all / COUNTERS_PER_STACK;
    return carried <= all / 2;
}

/* The old counter's hash is of no more use, and is made to lead to the new tally. */
static void carry_counter(struct live_counter *counter)
{
    struct live_sample sample;
    uint32_t tally = 0;

    if (live_sample_at(&reader, (uint32_t)((char *)counter - reader.image), &sample))
        tally = place_of_frames(sample.frames, sample.depth, sample.context, counter->mode);
    counter->record.hash = tally ? tally : place_of_no_memory();
    counter_take_over(counter->record.hash, counter->values);
}

static uint32_t carried_tally(struct sampled block)
{
    const char *counter = reader.image + block.tally - offsetof(struct live_counter, values);

    return block.tally < sizeof(struct live_header) ? block.tally
                                                    : ((const struct live_record *)counter)->hash;
}

static bool continue_counters(const struct live_heap *summary)
{
    if (!recording_enter(&heap_recording, WAITING_IF_NEED_BE))
        return false;

    bool has_room = counters_continue(summary);
    recording_leave(&heap_recording);
    return has_room;
}

static void carry_all(void)
{
    struct live_counter *counter;

    live_reader_glance(&reader, full.header, full.size);
    for (size_t loss = 0; loss < LIVE_LOSSES; loss++)
        counter_take_over((uint32_t)((char *)full.header->lost[loss] - reader.image),
                          full.header->lost[loss]);
    for (size_t position = 0; (counter = next_counter(&position));)
        if (must_be_carried(counter->values))
            carry_counter(counter);
    blocks_move_all(carried_tally);
    mappings_move_all(carried_tally);
}

bool carry_to_next_part(void)
{
    if (heap_recording.limits.stores < 2 || stacks_until_next_try-- > 0 || !is_worth_while())
        return false;

    const struct live_heap *summary = counters_summary();
    heap_is_in_flux = true;

    bool has_moved = recording_move_on(&heap_recording, &full);
    if (has_moved) {
        places_clear();
        if (continue_counters(summary)) {
            carry_all();
        } else {
            counters_end();
            blocks_clear();
            mappings_clear();
            heap_note_miss();
        }
        recording_drop_full_store(full);
        stacks_until_next_try = 0;
    }
    heap_is_in_flux = false;
    return has_moved;
}
