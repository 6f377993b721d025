#include "output/legacy.h"

#include "output/legacy_map.h"

static void put_word(struct byte_buffer *out, uint64_t value)
{
    uintptr_t word = (uintptr_t)value;

    byte_buffer_append(out, &word, sizeof word);
}

static void put_stack(struct byte_buffer *out, struct live_sample *sample,
                      const struct legacy_map *map)
{
    legacy_place_frames(map, sample);
    put_word(out, sample->depth);
    /* Readers take one from every address but the first. */
    for (size_t i = 0; i < sample->depth; i++)
        put_word(out, sample->frames[i] + (i > 0));
}

static void put_profile(const struct live_reader *reader, const struct legacy_map *map,
                        struct byte_buffer *out)
{
    uint64_t period_us = 1000000 / reader->header.frequency, period_ns = period_us * 1000;
    const uint64_t header[] = {0, 3, 0, period_us, 0}, trailer[] = {0, 1, 0};
    uint64_t carried_ns = period_ns / 2;
    struct live_sample sample;

    for (size_t i = 0; i < sizeof header / sizeof header[0]; i++)
        put_word(out, header[i]);
    /* Counts are whole periods, so what is left over goes to the next stack. */
    for (size_t position = 0; live_next_sample(reader, &position, &sample) > 0;) {
        carried_ns += sample.values[LIVE_VALUE_NANOSECONDS];
        if (carried_ns >= period_ns) {
            put_word(out, carried_ns / period_ns);
            put_stack(out, &sample, map);
            carried_ns %= period_ns;
        }
    }
    for (size_t i = 0; i < sizeof trailer / sizeof trailer[0]; i++)
        put_word(out, trailer[i]);
}

const char *live_to_legacy(const void *image, size_t size, struct byte_buffer *out)
{
    return legacy_write(image, size, put_profile, out);
}
