/* Compresses a piece at a time, without malloc. */
#ifndef SAMPLER_OUTPUT_GZIP_H
#define SAMPLER_OUTPUT_GZIP_H

#include "base/buffer.h"

#include <zlib.h>

/* Starts zeroed, but for `out`, whose `failed` shows a lack of memory. */
struct gzip {
    struct byte_buffer *out;
    struct byte_buffer workspace;
    size_t workspace_used;
    z_stream stream;
};

/* The last piece also releases the workspace. */
void gzip_add(struct gzip *gzip, const struct byte_buffer *piece, bool is_last);

#endif
