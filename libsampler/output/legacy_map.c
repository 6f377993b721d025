#include "output/legacy_map.h"

#include "base/text.h"

#include <string.h>

/* The formats have no names for pseudo-frames, and 0 would end the records. */
enum { LOST_ADDRESS = 1, FIRST_SPARE_ADDRESS = 0x10000000 };

/* A module that took another's place is moved. */
struct placement {
    const struct live_module *module;
    uint64_t start;
};

struct legacy_map {
    struct placement places[LIVE_MAX_MODULES];
};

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

void legacy_place_frames(const struct legacy_map *map, struct live_sample *sample)
{
    size_t depth = 0;

    for (size_t i = 0; i < sample->depth; i++) {
        live_frame frame = sample->frames[i];
        const struct placement *placed = &map->places[live_frame_module(frame)];
        uint64_t address = frame & LIVE_ADDRESS_MASK;

        if (frame & LIVE_PSEUDO)
            continue;
        if (placed->module)
            address += placed->start - placed->module->start;
        sample->frames[depth++] = address - ((frame & LIVE_RETURN_ADDRESS) != 0);
    }
    if (!depth)
        sample->frames[depth++] = LOST_ADDRESS;
    sample->depth = depth;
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

const char *legacy_write(const void *image, size_t size, legacy_writer *writer,
                         struct byte_buffer *out)
{
    struct byte_buffer memory = {0};
    struct live_reader reader;
    const char *problem = live_reader_open(&reader, image, size);

    if (problem)
        return problem;

    struct legacy_map *map = byte_buffer_extend(&memory, sizeof *map);
    if (!map)
        return "out of memory";

    size_t count = place_modules(&reader, map->places);
    writer(&reader, map, out);
    for (size_t id = 0; id < count; id++) {
        if (map->places[id].module)
            put_map_line(out, &map->places[id]);
    }
    byte_buffer_release(&memory);
    return out->failed ? "out of memory" : NULL;
}
