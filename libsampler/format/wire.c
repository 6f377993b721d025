#include "format/wire.h"

#include <string.h>

enum { MAX_VARINT_SIZE = 10 };

static size_t encode_varint(uint8_t *bytes, uint64_t value)
{
    size_t size = 0;

    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    return size;
}

void wire_put_varint(struct byte_buffer *out, uint64_t value)
{
    uint8_t bytes[MAX_VARINT_SIZE];

    byte_buffer_append(out, bytes, encode_varint(bytes, value));
}

static void put_tag(struct byte_buffer *out, unsigned field, enum wire_type type)
{
    wire_put_varint(out, (uint64_t)field << 3 | type);
}

void wire_put_number(struct byte_buffer *out, unsigned field, uint64_t value)
{
    if (value == 0)
        return;
    put_tag(out, field, WIRE_VARINT);
    wire_put_varint(out, value);
}

void wire_put_bytes(struct byte_buffer *out, unsigned field, const void *bytes, size_t size)
{
    put_tag(out, field, WIRE_BYTES);
    wire_put_varint(out, size);
    byte_buffer_append(out, bytes, size);
}

size_t wire_begin(struct byte_buffer *out, unsigned field)
{
    put_tag(out, field, WIRE_BYTES);
    /* Most lengths fit in one byte; wire_end makes room for the others. */
    wire_put_varint(out, 0);
    return out->size;
}

void wire_end(struct byte_buffer *out, size_t start)
{
    uint8_t length[MAX_VARINT_SIZE];
    size_t size = out->size - start;
    size_t length_size = encode_varint(length, size);

    if (!byte_buffer_extend(out, length_size - 1))
        return;
    if (length_size > 1)
        memmove(out->data + start + length_size - 1, out->data + start, size);
    memcpy(out->data + start - 1, length, length_size);
}
