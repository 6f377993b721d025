#include "output/heap_text.h"

#include "format/metadata.h"
#include "output/legacy_map.h"

static void put(struct byte_buffer *out, const char *text)
{
    byte_buffer_append(out, text, text_length(text));
}

static void put_number(struct byte_buffer *out, uint64_t number, size_t width)
{
    char buffer[24];
    struct text digits = text_in(buffer, sizeof buffer);

    text_add_number(&digits, number, 10);
    for (size_t length = digits.length; length < width; length++)
        put(out, " ");
    put(out, buffer);
}

/* pprof rejects bytes without a block, which a counter has for a moment while it changes. */
static void put_pair(struct byte_buffer *out, uint64_t objects, uint64_t bytes)
{
    put_number(out, objects ? objects : bytes != 0, 6);
    put(out, ": ");
    put_number(out, bytes, 8);
}

static void put_values(struct byte_buffer *out, const uint64_t *values)
{
    put_pair(out, values[LIVE_INUSE_OBJECTS], values[LIVE_INUSE_SPACE]);
    put(out, " [");
    put_pair(out, values[LIVE_ALLOC_OBJECTS], values[LIVE_ALLOC_SPACE]);
    put(out, "] @");
}

/* Most of a dump is these. Readers take one from every address. */
static void put_stack(struct byte_buffer *out, const struct live_sample *sample)
{
    for (size_t i = 0; i < sample->depth; i++) {
        uint64_t address = sample->frames[i] + 1;
        size_t digits = (67 - (size_t)__builtin_clzll(address | 1)) / 4;
        char *text = byte_buffer_extend(out, 3 + digits);

        if (!text)
            return;
        text[0] = ' ';
        text[1] = '0';
        text[2] = 'x';
        for (; digits > 0; digits--, address >>= 4)
            text[2 + digits] = "0123456789abcdef"[address % 16];
    }
    put(out, "\n");
}

static void put_samples(const struct live_reader *reader, const struct legacy_map *map,
                        struct byte_buffer *out)
{
    uint64_t totals[LIVE_SHOWN_HEAP_VALUES] = {0};
    struct byte_buffer rows = {0};
    struct live_sample sample;

    for (size_t position = 0; live_next_sample(reader, &position, &sample) > 0;) {
        for (size_t i = 0; i < LIVE_SHOWN_HEAP_VALUES; i++)
            totals[i] += sample.values[i];
        put_values(&rows, sample.values);
        legacy_place_frames(map, &sample);
        put_stack(&rows, &sample);
    }
    put(out, "heap profile: ");
    put_values(out, totals);
    put(out, " heapprofile\n");
    byte_buffer_append(out, rows.data, rows.size);
    put(out, "\nMAPPED_LIBRARIES:\n");
    out->failed |= rows.failed;
    byte_buffer_release(&rows);
}

/* The library links no more than libc and zlib, and neither has this. */
static void put_base64_line(struct byte_buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    put(out, HEAP_EMBEDDED_PREFIX);
    for (size_t at = 0; at < size; at += 3) {
        char group[] = "====";
        uint32_t bits = 0;

        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4 && at + i <= size; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        put(out, group);
    }
    put(out, "\n");
}

const char *heap_to_text(struct recording *recording, const struct pprof_ending *ending,
                         struct byte_buffer *out)
{
    enum { BYTES_IN_LINE = 768 };
    const struct store *store = &recording->store;
    struct byte_buffer whole = {0};

    if (!recording_enter(recording, WAITING_IF_NEED_BE))
        return "out of memory";

    const char *problem = legacy_write(store->header, store->capacity, put_samples, out);
    if (!problem)
        problem = store_to_gzipped_pprof(store, ending, &whole);
    recording_leave(recording);
    for (size_t at = 0; at < whole.size; at += BYTES_IN_LINE)
        put_base64_line(out, whole.data + at,
                        whole.size - at < BYTES_IN_LINE ? whole.size - at : BYTES_IN_LINE);
    byte_buffer_release(&whole);
    return !problem && out->failed ? "out of memory" : problem;
}
