#include "input/pprof_timeline.h"

#include <sys/param.h>

#include "format/pprof.h"
#include "profile/facts.h"
#include "profile/timeline.h"
#include "profile/timeline_writer.h"
#include "util/text.h"

/* One message. A list may be split over several fields, even within an item. */
struct timeline_reader {
    struct profile *profile;
    const uint32_t *samples;
    size_t sample_count;
    struct message rest, numbers;
    int64_t time_ns; /* of the previous item */
};

static bool next_signed(struct timeline_reader *reader, unsigned list, int64_t *number)
{
    uint64_t coded;

    for (struct field field; !message_next_varint(&reader->numbers, &coded);) {
        if (!message_find_field(&reader->rest, list, &field))
            return false;
        reader->numbers = field_numbers(&field);
    }
    *number = (int64_t)(coded >> 1 ^ -(coded & 1));
    return true;
}

static bool next_item(struct timeline_reader *reader, unsigned list, int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!next_signed(reader, list, &numbers[i]))
            return i && message_reject(&reader->rest, "its timeline ends inside an entry");
    return true;
}

static bool advance(struct timeline_reader *reader, int64_t step_us)
{
    int64_t step_ns;

    return (!__builtin_mul_overflow(step_us, 1000, &step_ns) &&
            !__builtin_add_overflow(reader->time_ns, step_ns, &reader->time_ns) &&
            reader->time_ns >= EARLIEST_NS && reader->time_ns <= LATEST_NS) ||
           message_reject(&reader->rest, "its timeline has a time that is out of range");
}

static bool read_event(struct timeline_reader *reader)
{
    enum { SAMPLE, STEP, WEIGHT, NUMBERS };
    int64_t item[NUMBERS];
    struct error error;

    if (!next_item(reader, PPROF_TIMELINE_EVENTS, item, NUMBERS) || !advance(reader, item[STEP]))
        return false;
    if ((uint64_t)item[SAMPLE] / 2 >= reader->sample_count)
        return message_reject(&reader->rest, "its timeline refers to a sample that it lacks");
    if (item[WEIGHT] < 0 || item[WEIGHT] > LATEST_NS - reader->time_ns)
        return message_reject(&reader->rest, "its timeline has a weight that is out of range");

    struct event event = {reader->time_ns, item[WEIGHT], reader->samples[item[SAMPLE] / 2],
                          item[SAMPLE] % 2};
    return timeline_add_event(reader->profile, event, &error) ||
           message_reject(&reader->rest, intern(error.text));
}

static bool read_level(struct timeline_reader *reader, uint64_t process)
{
    enum { STEP, BYTES, NUMBERS };
    int64_t item[NUMBERS];

    if (!next_item(reader, PPROF_TIMELINE_HEAP_LEVELS, item, NUMBERS) ||
        !advance(reader, item[STEP]))
        return false;
    if (process >= reader->profile->processes.count)
        return message_reject(&reader->rest, "its timeline refers to a process that it lacks");
    timeline_add_heap_level(
        reader->profile,
        (struct heap_level){reader->time_ns, MAX(item[BYTES], 0), (uint32_t)process});
    return true;
}

/* Returns the process of the message's heap levels. */
static uint64_t read_facts(struct timeline_reader reader)
{
    struct process *first = reader.profile->processes.items;
    uint64_t process = 0;

    for (struct field field; message_next_field(&reader.rest, &field);) {
        if (field.number == SAVED_TIMELINE_PROCESS) {
            process = field_number(&field);
        } else if (field.number == PPROF_TIMELINE_CAPACITY) {
            first->event_capacity = (int64_t)MIN(field_number(&field), MAX_FACT);
        } else if (field.number == PPROF_TIMELINE_DROPPED_UNTIL) {
            reader.time_ns = reader.profile->time_ns;
            if (advance(&reader, (int64_t)field_number(&field)))
                first->dropped_until_ns = MAX(first->dropped_until_ns, reader.time_ns);
        }
    }
    return process;
}

static void read_message(struct timeline_reader start)
{
    struct timeline_reader events = start, levels = start;
    uint64_t process = read_facts(start);

    if (start.profile->timeline.is_skipped)
        return;
    while (read_event(&events))
        continue;
    while (read_level(&levels, process))
        continue;
}

/* A timeline needs a process record to say when it began, and whether it is whole. */
static void begin_timeline(struct profile *profile)
{
    if (!profile->processes.count) {
        ARRAY_PUSH(profile->processes, unknown_process());
        profile->processes.items[0].wall_ns = profile->duration_ns ? profile->duration_ns : -1;
    }
    if (!profile->is_merged)
        timeline_begin(profile->processes.items, profile->time_ns);
}

void read_pprof_timeline(struct profile *profile, struct message fields, const uint32_t *samples,
                         size_t sample_count)
{
    bool is_kept = false;

    for (struct field field; message_find_field(&fields, PPROF_TIMELINE, &field); is_kept = true) {
        if (!is_kept)
            begin_timeline(profile);
        read_message((struct timeline_reader){profile,
                                              samples,
                                              sample_count,
                                              field_message(&field),
                                              {.problem = fields.problem},
                                              profile->time_ns});
    }
    /* Other tools keep the facts of a file that they rewrite, but not its events. */
    for (size_t i = 0; !is_kept && i < profile->processes.count; i++)
        timeline_forget(&profile->processes.items[i]);
}
