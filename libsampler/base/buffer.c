#include "base/buffer.h"

#include "base/sys.h"

enum { FIRST_CAPACITY = 64 * 1024 };

static bool grow(struct byte_buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 4 || buffer->size > SIZE_MAX / 4)
        return false;

    size_t capacity = buffer->capacity ? buffer->capacity : FIRST_CAPACITY;
    while (capacity < buffer->size + extra)
        capacity *= 2;

    void *data = buffer->data;
    if (data ? sys_remap(&data, buffer->capacity, capacity) : sys_map_memory(&data, capacity))
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *byte_buffer_extend(struct byte_buffer *buffer, size_t size)
{
    if (!buffer->failed && (!buffer->data || size > buffer->capacity - buffer->size))
        buffer->failed = !grow(buffer, size);
    if (buffer->failed)
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void byte_buffer_append(struct byte_buffer *buffer, const void *bytes, size_t size)
{
    void *space = size ? byte_buffer_extend(buffer, size) : NULL;

    if (space)
        __builtin_memcpy(space, bytes, size);
}

void byte_buffer_release(struct byte_buffer *buffer)
{
    if (buffer->data)
        SYS(SYS_munmap, buffer->data, buffer->capacity);
    *buffer = (struct byte_buffer){0};
}
