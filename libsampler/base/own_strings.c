/* The compiler calls these for copies and initializers. The library has its own, since a sanitizer
 * or the host may replace libc's with code that is not safe in a handler or in the watcher. */
#undef _FORTIFY_SOURCE

#include <stddef.h>
#include <stdint.h>

#define OWN __attribute__((visibility("hidden"), used))

/* Volatile, or the compiler would turn each loop into a call of its own function. */
typedef volatile uintptr_t __attribute__((may_alias, aligned(1))) word;
typedef volatile unsigned char byte;

OWN void *memcpy(void *restrict to, const void *restrict from, size_t size);
OWN void *memset(void *to, int value, size_t size);

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    size_t at = 0;

    for (; size - at >= sizeof(word); at += sizeof(word))
        *(word *)((char *)to + at) = *(const word *)((const char *)from + at);
    for (; at < size; at++)
        ((byte *)to)[at] = ((const byte *)from)[at];
    return to;
}

void *memset(void *to, int value, size_t size)
{
    size_t at = 0;

    for (; size - at >= sizeof(word); at += sizeof(word))
        *(word *)((char *)to + at) = UINTPTR_MAX / 0xff * (unsigned char)value;
    for (; at < size; at++)
        ((byte *)to)[at] = (unsigned char)value;
    return to;
}
