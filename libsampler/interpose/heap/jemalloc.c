/* jemalloc's own functions. Some programs call them if only they exist, so each must also work on
 * another allocator. */
#include "interpose/heap/c_functions.h"

#include <malloc.h>

/* The flags that matter there. */
enum { ALIGNMENT_BITS = 0x3f, ZEROED = 0x40 };

HEAP_WRAPPER(void *, mallocx, (size_t size, int flags))
{
    __typeof__(&wrapper_of_mallocx) real = NEXT_OF(mallocx);

    if (real)
        return COUNTED(real(size, flags), size);

    void *block = flags & ALIGNMENT_BITS
                      ? counted_memalign((size_t)1 << (flags & ALIGNMENT_BITS), size)
                      : counted_malloc(size);
    if (block && (flags & ZEROED))
        __builtin_memset(block, 0, malloc_usable_size(block));
    return block;
}

HEAP_WRAPPER(void *, rallocx, (void *block, size_t size, int flags))
{
    __typeof__(&wrapper_of_rallocx) real = NEXT_OF(rallocx);

    if (real)
        return REALLOCATED(block, real(block, size, flags), size);

    size_t old_size = malloc_usable_size(block);
    void *moved = wrapper_of_mallocx(size, flags);
    if (moved) {
        __builtin_memcpy(moved, block, size < old_size ? size : old_size);
        release_slowly(block, 0, 0, ENTRY_free);
    }
    return moved;
}

/* It resizes in place, by up to `extra` more, and returns less than `size` if it cannot. */
HEAP_WRAPPER(size_t, xallocx, (void *block, size_t size, size_t extra, int flags))
{
    __typeof__(&wrapper_of_xallocx) real = NEXT_OF(xallocx);
    size_t result = real ? real(block, size, extra, flags) : malloc_usable_size(block);
    size_t asked = result - size > extra ? size + extra : result;

    if (real && result >= size) {
        release_if_sampled(block);
        COUNTED(block, asked);
    }
    return result;
}

/* These count nothing, but a program that finds the others expects them too. */
HEAP_WRAPPER(size_t, sallocx, (void *block, int flags))
{
    __typeof__(&wrapper_of_sallocx) real = NEXT_OF(sallocx);

    return real ? real(block, flags) : malloc_usable_size(block);
}

HEAP_WRAPPER(size_t, nallocx, (size_t size, int flags))
{
    __typeof__(&wrapper_of_nallocx) real = NEXT_OF(nallocx);

    return real ? real(size, flags) : size;
}

WRAP_RELEASE(dallocx)
WRAP_RELEASE(sdallocx)
