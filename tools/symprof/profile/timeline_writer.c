#include "profile/timeline_writer.h"

#include "format/pprof.h"
#include "format/wire.h"
#include "profile/timeline.h"

static void put_signed(struct byte_buffer *out, int64_t number)
{
    wire_put_varint(out, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

static void put_time(const struct profile *profile, int64_t time_ns, int64_t *previous_us,
                     struct byte_buffer *out)
{
    int64_t since_ns = time_ns - profile->time_ns;
    int64_t time_us = (since_ns + (since_ns < 0 ? -500 : 500)) / 1000;

    put_signed(out, time_us - *previous_us);
    *previous_us = time_us;
}

static void put_events(const struct profile *profile, struct byte_buffer *out)
{
    size_t message = wire_begin(out, PPROF_TIMELINE);
    size_t list = wire_begin(out, PPROF_TIMELINE_EVENTS);
    int64_t previous_us = 0;

    for (size_t i = 0; i < profile->timeline.events.count; i++) {
        const struct event *event = &profile->timeline.events.items[i];

        put_signed(out, 2 * (int64_t)event->sample + event->continues);
        put_time(profile, event->start_ns, &previous_us, out);
        put_signed(out, event->weight_ns);
    }
    wire_end(out, list);
    wire_end(out, message);
}

/* Writes the levels from `first` on that are of one process, and returns the index of the next. */
static size_t put_levels(const struct profile *profile, size_t first, struct byte_buffer *out)
{
    const struct heap_level *levels = profile->timeline.heap_levels.items;
    size_t message = wire_begin(out, PPROF_TIMELINE), next = first;
    size_t list = wire_begin(out, PPROF_TIMELINE_HEAP_LEVELS);
    int64_t previous_us = 0;

    for (; next < profile->timeline.heap_levels.count &&
           levels[next].process == levels[first].process;
         next++) {
        put_time(profile, levels[next].time_ns, &previous_us, out);
        put_signed(out, levels[next].bytes);
    }
    wire_end(out, list);
    wire_put_number(out, SAVED_TIMELINE_PROCESS, levels[first].process);
    wire_end(out, message);
    return next;
}

void put_timeline(const struct profile *profile, struct byte_buffer *out)
{
    if (profile->timeline.is_skipped ||
        !(has_timeline(profile, false) || has_timeline(profile, true)))
        return;
    put_events(profile, out);
    for (size_t next = 0; next < profile->timeline.heap_levels.count;)
        next = put_levels(profile, next, out);
}
