#include "follow/cursor.h"

#include <stdlib.h>

#include "base/hash.h"
#include "follow/untrusted.h"
#include "format/live_event.h"
#include "format/live_header.h"
#include "input/file.h"

struct tally_mark {
    uint32_t offset;
    uint64_t sums[SUMS];
};

/* One pass over a private copy of the store, which it rewrites to hold only what is new. */
struct subtraction {
    const struct cursor *cursor;
    char *image;
    bool is_of_heap;
    size_t next_mark;
    tally_marks marks;
};

/* Rounds up or down by the tally's place, so that a sum over many has no bias. */
static uint64_t whole_objects(uint64_t objects, uint32_t offset)
{
    uint64_t fraction = hash_add(0, offset) >> (64 - LIVE_OBJECT_FRACTION_BITS);

    return (objects + fraction) >> LIVE_OBJECT_FRACTION_BITS << LIVE_OBJECT_FRACTION_BITS;
}

/* Returns whether anything is left to report. Tallies must come in order. */
static bool subtract_tally(struct subtraction *pass, uint64_t *values)
{
    const tally_marks *old = &pass->cursor->marks;
    struct tally_mark mark = {(uint32_t)((char *)values - pass->image), {values[0], values[1]}};
    struct tally_mark seen = {0};

    if (pass->is_of_heap)
        mark.sums[COUNT_SUM] = whole_objects(mark.sums[COUNT_SUM], mark.offset);
    while (pass->next_mark < old->count && old->items[pass->next_mark].offset < mark.offset)
        pass->next_mark++;
    if (pass->next_mark < old->count && old->items[pass->next_mark].offset == mark.offset)
        seen = old->items[pass->next_mark];
    for (size_t i = 0; i < SUMS; i++) {
        mark.sums[i] = mark.sums[i] > seen.sums[i] ? mark.sums[i] : seen.sums[i];
        if (pass->cursor->has_read)
            values[i] = mark.sums[i] - seen.sums[i];
    }
    ARRAY_PUSH(pass->marks, mark);
    return values[COUNT_SUM] || values[AMOUNT_SUM] ||
           (pass->is_of_heap && values[LIVE_INUSE_SPACE]);
}

/* Only saves work: make_stretch decides which events are new. One may be written a while after its
 * end, as when its thread's sample was put off. */
static void erase_old_events(const struct subtraction *pass, struct live_event_block *block)
{
    const uint64_t slack_ns = 2000000000;
    size_t room = (block->record.size - sizeof(*block)) / sizeof(*block->events);
    struct timed_event event;

    for (size_t i = 0; i < block->record.length && i < room; i++)
        if (live_event_load(&block->events[i], &event) &&
            event.start_ns + (pass->is_of_heap ? 0 : event.weight) + slack_ns <
                pass->cursor->read_ns)
            block->events[i].start_ns = 0;
}

/* A counter with nothing to report becomes a gap, which grows over the frames and counters after
 * it. Readers step over a gap at once, and still reach those frames by their offsets. Damage is
 * left for them to find. */
static void subtract_records(struct subtraction *pass, const struct live_header *header)
{
    size_t counter_size = sizeof(struct live_counter) + header->value_count * sizeof(uint64_t);
    struct live_record *gap = NULL;

    for (size_t at = header->header_size; at + sizeof(*gap) <= header->used;) {
        struct live_record *record = (struct live_record *)(pass->image + at);
        size_t size = record->size;

        if (size < sizeof(*record) || size % LIVE_ALIGNMENT || size > header->used - at)
            return;
        if (record->kind == LIVE_EVENT_BLOCK)
            erase_old_events(pass, (struct live_event_block *)record);

        bool is_idle = record->kind == LIVE_COUNTER && size >= counter_size &&
                       !subtract_tally(pass, ((struct live_counter *)record)->values);
        if (gap && (is_idle || record->kind == LIVE_FRAMES))
            gap->size += (uint32_t)size;
        else if ((gap = is_idle ? record : NULL))
            gap->kind = LIVE_UNFINISHED;
        at += size;
    }
}

bool cursor_read(struct cursor *cursor, int fd, const struct live_header *header,
                 struct profile *profile, struct error *error)
{
    /* Kept for the next call, since fresh pages cost more than the copy does. */
    static ARRAY(char) scratch;

    if (header->version < LIVE_VERSION_OF_TIME)
        return fail(error, "its libsampler is too old to be followed");
    if (header->used > MAX_FOLLOWED_SIZE)
        return fail(error, "it is larger than %d MiB; lower CPUPROFILE_MAX_MB",
                    MAX_FOLLOWED_SIZE >> 20);
    if (header->used < sizeof(*header) || header->value_count < SUMS)
        return fail(error, "the live file is damaged");
    ARRAY_RESERVE(scratch, header->used);
    if (copy_from_file(fd, scratch.items, header->used) < header->used)
        return fail(error, LIVE_IS_CUT_SHORT);

    struct subtraction pass = {cursor, scratch.items, .is_of_heap = live_is_of_heap(header)};
    struct live_header *copy = (struct live_header *)scratch.items;

    /* Records that were added during the copy may refer to some that it has missed. */
    *copy = *header;
    for (size_t i = 0; i < LIVE_LOSSES; i++)
        subtract_tally(&pass, copy->lost[i]);
    subtract_records(&pass, header);
    if (!read_live(profile, (struct bytes){(uint8_t *)scratch.items, header->used}, error)) {
        free(pass.marks.items);
        return false;
    }
    cursor_release(cursor);
    *cursor = (struct cursor){true, pass.marks, header->monotonic_ns + header->wall_ns};
    return true;
}

void cursor_release(struct cursor *cursor)
{
    free(cursor->marks.items);
    *cursor = (struct cursor){0};
}
