#ifndef SAMPLER_OUTPUT_LEGACY_H
#define SAMPLER_OUTPUT_LEGACY_H

#include "base/buffer.h"

/* Turns a live store into gperftools' binary format. Returns NULL, or what is wrong. */
const char *live_to_legacy(const void *image, size_t size, struct byte_buffer *out);

#endif
