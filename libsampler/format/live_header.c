#include "format/live_header.h"

#include "base/text.h"

typedef uint64_t __attribute__((may_alias, aligned(8))) word;

_Static_assert(offsetof(struct live_header, header_size) == LIVE_V1_LOSSES_OFFSET,
               "the versions agree up to here");

bool live_has_magic(const void *image, size_t size)
{
    return size >= sizeof LIVE_MAGIC - 1 && text_starts_with(image, LIVE_MAGIC);
}

void live_header_begin(struct live_header *header)
{
    __builtin_memcpy(header->magic, LIVE_MAGIC, sizeof header->magic);
    header->version = live_is_of_heap(header) ? LIVE_VERSION : LIVE_VERSION_OF_TIME;
    header->used = header->header_size = sizeof *header;
}

void live_header_measure_time(struct live_header *header)
{
    static const struct live_value_type samples = {"samples", "count"};
    static const struct live_value_type cpu = {"cpu", "nanoseconds"};
    static const struct live_value_type wall = {"wall", "nanoseconds"};

    header->value_count = LIVE_TIME_VALUES;
    header->value_types[LIVE_VALUE_SAMPLES] = samples;
    header->value_types[LIVE_VALUE_NANOSECONDS] = header->clock == LIVE_CLOCK_WALL ? wall : cpu;
    header->period_value = LIVE_VALUE_NANOSECONDS;
    header->period = header->frequency ? 1000000000 / header->frequency : 0;
}

void live_header_measure_heap(struct live_header *header)
{
    static const struct live_value_type types[LIVE_HEAP_VALUES] = {
        {"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"},
        {"inuse_space", "bytes"},   {"peak_space", "bytes"},  {"peak_number", "count"},
        {"block_size", "bytes"},    {"space", "bytes"},
    };

    header->clock = LIVE_CLOCK_HEAP;
    header->value_count = LIVE_HEAP_VALUES;
    __builtin_memcpy(header->value_types, types, sizeof types);
    header->period_value = LIVE_BLOCK_INTERVAL;
}

static void copy_words(void *copy, const void *image, size_t offset, size_t size)
{
    for (size_t i = 0; i < size / sizeof(word); i++)
        ((word *)copy)[i] =
            __atomic_load_n((const word *)image + offset / sizeof(word) + i, __ATOMIC_RELAXED);
}

static void complete_version_1(struct live_header *header, const void *image)
{
    const size_t loss_size = LIVE_TIME_VALUES * sizeof(word);

    header->header_size = LIVE_V1_HEADER_SIZE;
    header->flags |= LIVE_FLAG_LOCKED; /* the lock was all that it had */
    header->part = 1;
    live_header_measure_time(header);
    for (size_t i = 0; i < LIVE_V1_LOSSES; i++)
        copy_words(header->lost[i], image, LIVE_V1_LOSSES_OFFSET + i * loss_size, loss_size);
}

static bool is_sound(const struct live_header *header)
{
    for (size_t i = 0; i < LIVE_MAX_VALUES; i++) {
        const struct live_value_type *type = &header->value_types[i];

        if (type->name[sizeof type->name - 1] || type->unit[sizeof type->unit - 1])
            return false;
    }
    return header->header_size >= sizeof *header && header->header_size % LIVE_ALIGNMENT == 0 &&
           header->value_count <= LIVE_MAX_VALUES && header->period_value < header->value_count;
}

const char *live_header_read(struct live_header *header, const void *image, size_t size)
{
    *header = (struct live_header){0};
    if (!live_has_magic(image, size))
        return "not a live file";
    if (size < LIVE_V1_HEADER_SIZE)
        return LIVE_IS_CUT_SHORT;
    copy_words(header, image, 0, LIVE_V1_LOSSES_OFFSET);
    if (header->version == 1) {
        complete_version_1(header, image);
        return NULL;
    }
    if (header->version == 0 || header->version > LIVE_VERSION)
        return "the live file is from a newer libsampler, or damaged";
    if (size < sizeof *header)
        return LIVE_IS_CUT_SHORT;
    copy_words(header, image, 0, sizeof *header);
    return is_sound(header) ? NULL : "the live file is damaged";
}
