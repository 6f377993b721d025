/* Writes the protobuf wire format. */
#ifndef SAMPLER_FORMAT_WIRE_H
#define SAMPLER_FORMAT_WIRE_H

#include "base/buffer.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

/* A bare varint: one element of a packed field. */
void wire_put_varint(struct byte_buffer *out, uint64_t value);

/* An integer field. Zero is the default, and is left out. */
void wire_put_number(struct byte_buffer *out, unsigned field, uint64_t value);

void wire_put_bytes(struct byte_buffer *out, unsigned field, const void *bytes, size_t size);

/* Bracket a nested message or a packed field; pass the result of the first to the second. */
size_t wire_begin(struct byte_buffer *out, unsigned field);
void wire_end(struct byte_buffer *out, size_t start);

#endif
