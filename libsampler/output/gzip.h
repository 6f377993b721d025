#ifndef SAMPLER_OUTPUT_GZIP_H
#define SAMPLER_OUTPUT_GZIP_H

#include "base/buffer.h"

/* Compresses into the empty buffer `out`, without malloc. Fails only for lack of memory. */
bool gzip_compress(const struct byte_buffer *in, struct byte_buffer *out);

#endif
