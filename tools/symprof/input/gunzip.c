#include "input/gunzip.h"

#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

enum { GZIP_WINDOW = 15 + 16, STEP_SIZE = 1 << 18 };

static bool check_size(size_t inflated, size_t consumed, struct error *error)
{
    if (inflated > MAX_INPUT_SIZE)
        return fail(error, "it inflates to more than the limit of 1 GiB");
    if (inflated > GZIP_FREE_SIZE && inflated / MAX_GZIP_RATIO > consumed)
        return fail(error,
                    "it inflates more than %d-fold, past the limit for a gzip file; if it really "
                    "is a profile, gunzip it first",
                    MAX_GZIP_RATIO);
    return true;
}

bool gunzip(struct bytes *bytes, struct error *error)
{
    z_stream stream = {.next_in = bytes->data, .avail_in = (uInt)bytes->size};
    uint8_t *out = NULL;
    size_t size = 0;
    bool ok = check_size(bytes->size, bytes->size, error);

    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        die("out of memory");
    while (ok) {
        out = xrealloc(out, 1, size + STEP_SIZE);
        stream.next_out = out + size;
        stream.avail_out = STEP_SIZE;
        int status = inflate(&stream, Z_NO_FLUSH);
        size += STEP_SIZE - stream.avail_out;

        ok = check_size(size, bytes->size - stream.avail_in, error);
        if (status == Z_STREAM_END && !stream.avail_in)
            break;
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        else if (status == Z_BUF_ERROR)
            ok = fail(error, "the file is cut short: its gzip data is truncated");
        else if (status != Z_OK)
            ok = fail(error, "its gzip data is damaged: %s",
                      stream.msg ? stream.msg : zError(status));
    }
    inflateEnd(&stream);
    if (ok)
        *bytes = (struct bytes){out, size};
    else
        free(out);
    return ok;
}
