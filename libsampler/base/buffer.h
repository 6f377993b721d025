/* A growing byte buffer on mmap, so that a profile can be written where malloc may not be called.
 */
#ifndef SAMPLER_BASE_BUFFER_H
#define SAMPLER_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. After a failed allocation `failed` stays set and appends do nothing, so a writer
 * checks once, at its end. */
struct byte_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

/* Adds `size` bytes and returns them, or NULL. Bytes that were never written before are zero. */
void *byte_buffer_extend(struct byte_buffer *buffer, size_t size);
void byte_buffer_append(struct byte_buffer *buffer, const void *bytes, size_t size);
void byte_buffer_release(struct byte_buffer *buffer);

#endif
