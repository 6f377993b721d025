#include "commands/agent/push/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "commands/agent/portable.h"
#include "commands/agent/push/fitting.h"
#include "format/wire.h"

enum { REQUEST_SERIES = 1 };
enum { SERIES_LABELS = 1, SERIES_SAMPLES };
enum { PAIR_NAME = 1, PAIR_VALUE };
enum { SAMPLE_PROFILE = 1, SAMPLE_ID };

/* The server takes an empty value for no label. */
static void put_label(struct byte_buffer *out, const char *name, const char *value)
{
    if (!*value)
        return;

    size_t start = wire_begin(out, SERIES_LABELS);
    wire_put_bytes(out, PAIR_NAME, name, strlen(name));
    wire_put_bytes(out, PAIR_VALUE, value, strlen(value));
    wire_end(out, start);
}

/* A UUID of version 4. A retry repeats it, which lets a server know the profile again. */
static void put_id(struct byte_buffer *out)
{
    uint16_t parts[8];
    char text[37];

    if (getrandom(parts, sizeof(parts), 0) != sizeof(parts))
        return;
    snprintf(text, sizeof(text), "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", parts[0], parts[1],
             parts[2], parts[3] & 0xfff, 0x8000 | (parts[4] & 0x3fff), parts[5], parts[6],
             parts[7]);
    wire_put_bytes(out, SAMPLE_ID, text, strlen(text));
}

static struct bytes wrap(const struct series *series, enum stream stream, struct bytes pprof)
{
    static const char *const names[STREAMS] = {
        [STREAM_CPU] = "process_cpu", [STREAM_WALL] = "wall", [STREAM_HEAP] = "memory"};
    struct byte_buffer out = {0};
    size_t start = wire_begin(&out, REQUEST_SERIES);

    put_label(&out, "__name__", names[stream]);
    /* This asks the server not to subtract: the values are differences already. */
    put_label(&out, "__delta__", "false");
    for (size_t i = 0; i < series->common.count; i++)
        put_label(&out, series->common.items[i].name, series->common.items[i].value);

    size_t sample = wire_begin(&out, SERIES_SAMPLES);
    wire_put_bytes(&out, SAMPLE_PROFILE, pprof.data, pprof.size);
    put_id(&out);
    wire_end(&out, sample);
    wire_end(&out, start);
    if (out.failed)
        die("out of memory");

    struct bytes body = {memcpy(xcalloc(out.size, 1), out.data, out.size), out.size};
    byte_buffer_release(&out);
    return body;
}

struct bytes encode_push_request(struct series *series, enum stream stream,
                                 const struct profile *profile, int64_t time_ns, size_t *folded)
{
    struct portable_rules rules = {.drops_addresses = true, .max_depth = MAX_PUSHED_DEPTH};
    struct profile copy = {0};

    make_portable(&copy, profile, &rules);
    copy.time_ns = time_ns;
    series_relabel(series, stream, &copy);

    struct bytes pprof = fit_profile(&copy, folded), body = wrap(series, stream, pprof);
    free((void *)pprof.data);
    profile_release(&copy);
    return body;
}
