#include "output/gzip.h"

enum { WORKSPACE_SIZE = 512 * 1024, GZIP_WRAPPER = 16, LEVEL = 4 };
enum { SMALL_INPUT = 16 * 1024, OUTPUT_STEP = 32 * 1024 };

static void *allocate(void *opaque, unsigned count, unsigned size)
{
    struct gzip *gzip = opaque;
    size_t start = gzip->workspace_used;

    gzip->workspace_used += ((size_t)count * size + 63) / 64 * 64;
    return gzip->workspace_used <= gzip->workspace.size ? gzip->workspace.data + start : NULL;
}

static void release(void *opaque, void *block)
{
    (void)opaque;
    (void)block;
}

static bool begin(struct gzip *gzip, size_t first_size)
{
    /* Clearing the usual tables would be most of what a trivial program pays for its profile. */
    int memory_level = first_size < SMALL_INPUT ? 3 : 8;

    gzip->stream = (z_stream){.zalloc = allocate, .zfree = release, .opaque = gzip};
    return byte_buffer_extend(&gzip->workspace, WORKSPACE_SIZE) &&
           deflateInit2(&gzip->stream, LEVEL, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, memory_level,
                        Z_DEFAULT_STRATEGY) == Z_OK;
}

void gzip_add(struct gzip *gzip, const struct byte_buffer *piece, bool is_last)
{
    struct byte_buffer *out = gzip->out;
    z_stream *stream = &gzip->stream;

    if (!out->failed && !stream->opaque)
        out->failed = !begin(gzip, piece->size);
    stream->next_in = piece->data;
    stream->avail_in = (unsigned)piece->size;
    /* zlib has more to give for as long as it fills its room. */
    for (stream->avail_out = 0; stream->avail_out == 0;) {
        stream->next_out = byte_buffer_extend(out, OUTPUT_STEP);
        if (!stream->next_out)
            break;
        stream->avail_out = OUTPUT_STEP;
        deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);
        out->size -= stream->avail_out;
    }
    if (is_last)
        byte_buffer_release(&gzip->workspace);
}
