#include "output/legacy.h"

#include "base/text.h"
#include "format/live_reader.h"

#include <string.h>

/* The format has no names for pseudo-frames, and 0 would end the records. */
enum { LOST_TIME_ADDRESS = 1, FIRST_SPARE_ADDRESS = 0x10000000 };

/* The format knows a module only by its addresses, so one that took another's place is moved. */
struct placement {
    const struct live_module *module;
    uint64_t start;
};

static void put_word(struct byte_buffer *out, uint64_t value)
{
    uintptr_t word = (uintptr_t)value;

    byte_buffer_append(out, &word, sizeof word);
}

static uint64_t end_of(const struct placement *placement)
{
    return placement->start + placement->module->limit - placement->module->start;
}

static const struct placement *find_overlap(const struct placement *places, size_t count,
                                            const struct placement *wanted)
{
    for (const struct placement *other = places; other < places + count; other++) {
        if (other != wanted && other->module && other->start < end_of(wanted) &&
            wanted->start < end_of(other))
            return other;
    }
    return NULL;
}

/* Returns one more than the highest module id. */
static size_t place_modules(const struct live_reader *reader, struct placement *places)
{
    const struct live_module *module;
    size_t count = 0;

    for (size_t position = 0; (module = live_next_module(reader, &position));) {
        struct placement *placed = &places[module->id];
        const struct placement *other;

        if (placed->module)
            continue;
        count = module->id < count ? count : module->id + 1;
        *placed = (struct placement){module, module->start};
        if (find_overlap(places, count, placed))
            placed->start = FIRST_SPARE_ADDRESS;
        while ((other = find_overlap(places, count, placed)))
            placed->start = end_of(other);
    }
    return count;
}

static void put_stack(struct byte_buffer *out, const struct live_sample *sample,
                      const struct placement *places)
{
    size_t depth = 0;

    for (size_t i = 0; i < sample->depth; i++)
        depth += !(sample->frames[i] & LIVE_PSEUDO);
    put_word(out, depth ? depth : 1);
    if (!depth)
        put_word(out, LOST_TIME_ADDRESS);

    for (size_t i = 0, written = 0; i < sample->depth; i++) {
        live_frame frame = sample->frames[i];
        const struct placement *placed = &places[live_frame_module(frame)];
        uint64_t address = frame & LIVE_ADDRESS_MASK;

        if (frame & LIVE_PSEUDO)
            continue;
        if (placed->module)
            address += placed->start - placed->module->start;
        /* Readers take one from every address but the first. */
        put_word(out, address - ((frame & LIVE_RETURN_ADDRESS) != 0) + (written++ > 0));
    }
}

static void put_map_line(struct byte_buffer *out, const struct placement *placed)
{
    char buffer[80];
    struct text line = text_in(buffer, sizeof buffer);

    text_add_number(&line, placed->start, 16);
    text_add(&line, "-");
    text_add_number(&line, end_of(placed), 16);
    text_add(&line, " r-xp ");
    text_add_number(&line, placed->module->file_offset, 16);
    text_add(&line, " 00:00 0 ");
    byte_buffer_append(out, buffer, line.length);
    byte_buffer_append(out, placed->module->path, strlen(placed->module->path));
    byte_buffer_append(out, "\n", 1);
}

static void put_profile(const struct live_reader *reader, struct placement *places,
                        struct byte_buffer *out)
{
    uint64_t period_us = 1000000 / reader->header.frequency, period_ns = period_us * 1000;
    const uint64_t header[] = {0, 3, 0, period_us, 0}, trailer[] = {0, 1, 0};
    size_t count = place_modules(reader, places);
    uint64_t carried_ns = period_ns / 2;
    struct live_sample sample;

    for (size_t i = 0; i < sizeof header / sizeof header[0]; i++)
        put_word(out, header[i]);
    /* Counts are whole periods, so what is left over goes to the next stack. */
    for (size_t position = 0; live_next_sample(reader, &position, &sample) > 0;) {
        carried_ns += sample.values[LIVE_VALUE_NANOSECONDS];
        if (carried_ns >= period_ns) {
            put_word(out, carried_ns / period_ns);
            put_stack(out, &sample, places);
            carried_ns %= period_ns;
        }
    }
    for (size_t i = 0; i < sizeof trailer / sizeof trailer[0]; i++)
        put_word(out, trailer[i]);
    for (size_t id = 0; id < count; id++) {
        if (places[id].module)
            put_map_line(out, &places[id]);
    }
}

const char *live_to_legacy(const void *image, size_t size, struct byte_buffer *out)
{
    struct byte_buffer memory = {0};
    struct live_reader reader;
    const char *problem = live_reader_open(&reader, image, size);

    if (problem)
        return problem;

    struct placement *places = byte_buffer_extend(&memory, LIVE_MAX_MODULES * sizeof *places);
    if (places)
        put_profile(&reader, places, out);
    byte_buffer_release(&memory);
    return !places || out->failed ? "out of memory" : NULL;
}
