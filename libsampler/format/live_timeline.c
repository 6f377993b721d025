#include "format/live_timeline.h"

#include "format/live_event.h"
#include "format/pprof.h"
#include "format/wire.h"

static int64_t microseconds_at(const struct live_reader *reader, uint64_t monotonic_ns)
{
    return (int64_t)(monotonic_ns - reader->header.monotonic_ns) / 1000;
}

static void put_signed(struct byte_buffer *out, int64_t value)
{
    wire_put_varint(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

void live_put_event_block(const struct live_reader *reader, const struct live_event_block *block,
                          struct numbering *samples, uint32_t sample_count, struct byte_buffer *out)
{
    bool has_levels = live_is_of_heap(&reader->header);
    size_t message = wire_begin(out, PPROF_TIMELINE);
    size_t list = wire_begin(out, has_levels ? PPROF_TIMELINE_HEAP_LEVELS : PPROF_TIMELINE_EVENTS);
    struct timed_event event;
    int64_t last_us = 0;

    for (size_t i = 0; i < block->record.length; i++) {
        if (!live_event_load(&block->events[i], &event))
            continue;
        if (!has_levels) {
            uint32_t number = numbering_add(samples, event.tally);

            out->failed |= number == 0;
            if (number == 0 || number > sample_count)
                continue;
            put_signed(out, 2 * (int64_t)(number - 1) + event.continues);
        }

        int64_t start_us = microseconds_at(reader, event.start_ns);
        put_signed(out, start_us - last_us);
        put_signed(out, (int64_t)event.weight);
        last_us = start_us;
    }
    wire_end(out, list);
    wire_end(out, message);
}

void live_put_timeline_bounds(const struct live_reader *reader,
                              const struct live_timeline *timeline, struct byte_buffer *out)
{
    uint64_t dropped_until_ns = __atomic_load_n(&timeline->dropped_until_ns, __ATOMIC_ACQUIRE);
    size_t message = wire_begin(out, PPROF_TIMELINE);

    if (dropped_until_ns > reader->header.monotonic_ns)
        wire_put_number(out, PPROF_TIMELINE_DROPPED_UNTIL,
                        (uint64_t)(microseconds_at(reader, dropped_until_ns) + 1));
    wire_put_number(out, PPROF_TIMELINE_CAPACITY,
                    __atomic_load_n(&timeline->capacity, __ATOMIC_RELAXED));
    wire_end(out, message);
}
