#include "store/timeline.h"

enum {
    FIRST_BLOCK_EVENTS = 32, /* fits the first page of a brief process */
    MOST_BLOCK_EVENTS = 1024,
    LEAST_BLOCKS = 16, /* so that overwriting one drops little */
    FEW_EVENTS = 8,
    YOUNG_PART = 8, /* of the ring */
};

static void *at(const struct store *store, uint32_t offset)
{
    return (char *)store->header + offset;
}

static uint32_t offset_of(const struct store *store, const void *address)
{
    return (uint32_t)((const char *)address - (const char *)store->header);
}

static struct live_timeline *timeline_of(const struct store *store)
{
    return at(store, store->header->timeline);
}

/* The cursor holds the offset of the next free event, and above it that of the block's end. There
 * lies the offset of the next block. */
static uint64_t cursor_between(uint32_t next, uint32_t end)
{
    return (uint64_t)end << 32 | next;
}

static uint32_t end_of(uint64_t cursor)
{
    return (uint32_t)(cursor >> 32);
}

void timeline_begin(struct store *store, uint32_t capacity)
{
    struct live_timeline *timeline =
        capacity ? (void *)store_allocate(store, sizeof *timeline) : NULL;

    if (!timeline)
        return;
    timeline->capacity = capacity;
    store_publish(&timeline->record, LIVE_TIMELINE);
    __atomic_store_n(&store->header->timeline, offset_of(store, timeline), __ATOMIC_RELEASE);

    uint32_t link = offset_of(store, &timeline->first_block);
    store->event_cursor = cursor_between(link, link);
}

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* The block that is to follow the newest: a new one, or else the oldest. 0 asks for room. */
static uint32_t choose_block(struct store *store, struct live_timeline *timeline)
{
    uint32_t capacity = __atomic_load_n(&timeline->capacity, __ATOMIC_RELAXED);
    uint32_t allocated = __atomic_load_n(&timeline->allocated, __ATOMIC_RELAXED);
    uint32_t length = least(least(allocated + FIRST_BLOCK_EVENTS, MOST_BLOCK_EVENTS),
                            least(capacity / LEAST_BLOCKS + 1, capacity - allocated));
    struct live_event_block *block = NULL;

    if (allocated < capacity)
        block = (void *)store_allocate(store, sizeof *block + length * sizeof *block->events +
                                                  sizeof(uint32_t));
    if (block) {
        block->record.length = (uint16_t)length;
        store_publish(&block->record, LIVE_EVENT_BLOCK);
        return offset_of(store, block);
    }
    if (allocated < capacity && store->shortage == STORE_CAN_MAKE_ROOM)
        return 0;
    return __atomic_load_n(&timeline->first_block, __ATOMIC_ACQUIRE);
}

RARE_PATH static uint32_t link_next_block(struct store *store, uint32_t end)
{
    struct live_timeline *timeline = timeline_of(store);
    uint32_t *link = at(store, end), linked = __atomic_load_n(link, __ATOMIC_ACQUIRE);
    uint32_t first = __atomic_load_n(&timeline->first_block, __ATOMIC_ACQUIRE);
    uint32_t next = linked ? linked : choose_block(store, timeline);

    /* If another thread was first, our block stays behind, empty. */
    if (linked || !next ||
        !__atomic_compare_exchange_n(link, &linked, next, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        return linked;
    if (next == first)
        __atomic_store_n(&timeline->capacity,
                         __atomic_load_n(&timeline->allocated, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
    else
        __atomic_fetch_add(&timeline->allocated, ((struct live_record *)at(store, next))->length,
                           __ATOMIC_RELAXED);
    return next;
}

SAMPLE_PATH bool timeline_has_room(struct store *store)
{
    uint64_t cursor = atomic_load_explicit(&store->event_cursor, memory_order_acquire);

    return end_of(cursor) - (uint32_t)cursor > FEW_EVENTS * sizeof(struct live_event) ||
           link_next_block(store, end_of(cursor)) || store->shortage != STORE_CAN_MAKE_ROOM;
}

static uint64_t latest_end_in(const struct live_event_block *block)
{
    struct timed_event event;
    uint64_t latest = 0;

    for (size_t i = 0; i < block->record.length; i++) {
        if (!live_event_load(&block->events[i], &event))
            continue;

        uint64_t end = event.start_ns + (event.tally == LIVE_HEAP_LEVEL ? 0 : event.weight);
        latest = end > latest ? end : latest;
    }
    return latest;
}

RARE_PATH static bool enter_next_block(struct store *store, uint64_t cursor)
{
    uint32_t next = link_next_block(store, end_of(cursor));
    const struct live_event_block *block = at(store, next);
    struct live_timeline *timeline = timeline_of(store);

    if (!next)
        return false;

    uint64_t dropped_until_ns = latest_end_in(block);
    uint64_t entered = cursor_between(offset_of(store, block->events),
                                      offset_of(store, block->events + block->record.length));
    /* If another thread has entered it first, what we saw there may be new. */
    if (!atomic_compare_exchange_strong(&store->event_cursor, &cursor, entered))
        return true;
    store->events_passed += block->record.length;
    if (dropped_until_ns > __atomic_load_n(&timeline->dropped_until_ns, __ATOMIC_RELAXED))
        __atomic_store_n(&timeline->dropped_until_ns, dropped_until_ns, __ATOMIC_RELEASE);
    return true;
}

SAMPLE_PATH struct event_place timeline_add(struct store *store, struct timed_event event)
{
    uint64_t cursor = atomic_load_explicit(&store->event_cursor, memory_order_acquire);

    for (;;) {
        if ((uint32_t)cursor == end_of(cursor)) {
            if (!enter_next_block(store, cursor))
                return (struct event_place){0};
            cursor = store->event_cursor;
        } else if (atomic_compare_exchange_weak(&store->event_cursor, &cursor,
                                                cursor + sizeof(struct live_event))) {
            break;
        }
    }

    /* A reader that sees the new body also sees that the start has changed. */
    struct live_event *slot = at(store, (uint32_t)cursor);
    __atomic_store_n(&slot->start_ns, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->body, live_event_body(event), __ATOMIC_RELEASE);
    __atomic_store_n(&slot->start_ns, event.start_ns, __ATOMIC_RELEASE);
    return (struct event_place){(uint32_t)cursor,
                                atomic_load_explicit(&store->events_passed, memory_order_relaxed)};
}

bool timeline_revise(struct store *store, struct event_place place, struct timed_event event)
{
    uint32_t capacity = __atomic_load_n(&timeline_of(store)->capacity, __ATOMIC_RELAXED);
    struct live_event *slot = at(store, place.offset);

    if (!place.offset || store->events_passed - place.passed > capacity / YOUNG_PART ||
        event.weight > LIVE_MAX_EVENT_WEIGHT)
        return false;

    uint64_t body = __atomic_load_n(&slot->body, __ATOMIC_ACQUIRE);
    return __atomic_load_n(&slot->start_ns, __ATOMIC_ACQUIRE) == event.start_ns &&
           __atomic_compare_exchange_n(&slot->body, &body, live_event_body(event), false,
                                       __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}
