#include "output/gzip.h"

#include <zlib.h>

enum { WORKSPACE_SIZE = 512 * 1024, GZIP_WRAPPER = 16, LEVEL = 4, SMALL_INPUT = 16 * 1024 };

struct workspace {
    struct byte_buffer memory;
    size_t used;
};

static void *allocate(void *opaque, unsigned count, unsigned size)
{
    struct workspace *workspace = opaque;
    size_t start = workspace->used;

    workspace->used += ((size_t)count * size + 63) / 64 * 64;
    return workspace->used <= workspace->memory.size ? workspace->memory.data + start : NULL;
}

static void release(void *opaque, void *block)
{
    (void)opaque;
    (void)block;
}

bool gzip_compress(const struct byte_buffer *in, struct byte_buffer *out)
{
    struct workspace workspace = {0};
    z_stream stream = {.zalloc = allocate, .zfree = release, .opaque = &workspace};
    /* Clearing the usual tables would be most of what a trivial program pays for its profile. */
    int memory_level = in->size < SMALL_INPUT ? 3 : 8;
    bool is_done = false;

    if (byte_buffer_extend(&workspace.memory, WORKSPACE_SIZE) &&
        deflateInit2(&stream, LEVEL, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, memory_level,
                     Z_DEFAULT_STRATEGY) == Z_OK) {
        stream.next_in = in->data;
        stream.avail_in = (unsigned)in->size;
        stream.avail_out = (unsigned)deflateBound(&stream, in->size);
        stream.next_out = byte_buffer_extend(out, stream.avail_out);
        is_done = stream.next_out && deflate(&stream, Z_FINISH) == Z_STREAM_END;
        out->size = stream.total_out;
    }
    byte_buffer_release(&workspace.memory);
    return is_done;
}
