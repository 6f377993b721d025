/* The C library's functions of allocation. */
#include "interpose/heap/c_functions.h"

#include <errno.h>
#include <unistd.h>

HEAP_WRAPPER(void *, malloc, (size_t size, uintptr_t second, uintptr_t third))
{
    allocating_function *real = quick_way(ENTRY_malloc, size);

    return real ? real(size, second, third) : allocate_slowly(size, second, third, ENTRY_malloc);
}

__attribute__((noinline)) void release_slowly(void *block, uintptr_t second, uintptr_t third,
                                              enum entry_number entry)
{
    releasing_function *real = allocator_entry(entry);

    release_if_sampled(block);
    if (real || (real = entry_if_found(ENTRY_free)))
        real(block, second, third);
}

WRAP_RELEASE(free)
WRAP_RELEASE(cfree)
WRAP_RELEASE(free_sized)
WRAP_RELEASE(free_aligned_sized)

/* SIZE_MAX if that overflows, which no allocator grants. */
static size_t product(size_t count, size_t size)
{
    size_t bytes;

    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

HEAP_WRAPPER(void *, calloc, (size_t count, size_t size))
{
    __typeof__(&wrapper_of_calloc) real = NEXT_OF(calloc);

    return real ? COUNTED(real(count, size), product(count, size))
                : early_allocate(product(count, size));
}

static void *move_early_block(void *block, size_t size)
{
    size_t old_size = early_size_of(block);
    void *moved = counted_malloc(size);

    if (moved)
        __builtin_memcpy(moved, block, size < old_size ? size : old_size);
    return moved;
}

HEAP_WRAPPER(void *, realloc, (void *block, size_t size))
{
    __typeof__(&wrapper_of_realloc) real = NEXT_OF(realloc);

    if (__builtin_expect(!real || is_early(block), 0))
        return move_early_block(block, size);
    return REALLOCATED(block, real(block, size), size);
}

HEAP_WRAPPER(void *, reallocarray, (void *block, size_t count, size_t size))
{
    __typeof__(&wrapper_of_reallocarray) real = NEXT_OF(reallocarray);
    size_t bytes = product(count, size);

    if (!real || is_early(block))
        return wrapper_of_realloc(block, bytes);
    return REALLOCATED(block, real(block, count, size), bytes);
}

HEAP_WRAPPER(int, posix_memalign, (void **block, size_t alignment, size_t size))
{
    __typeof__(&wrapper_of_posix_memalign) real = NEXT_OF(posix_memalign);
    int error = ENOMEM;

    if (real)
        COUNTED((error = real(block, alignment, size)) ? NULL : *block, size);
    return error;
}

#define WRAP_ALIGNED(symbol)                                       \
    HEAP_WRAPPER(void *, symbol, (size_t alignment, size_t size))  \
    {                                                              \
        __typeof__(&wrapper_of_##symbol) real = NEXT_OF(symbol);   \
                                                                   \
        return real ? COUNTED(real(alignment, size), size) : NULL; \
    }

WRAP_ALIGNED(aligned_alloc)
WRAP_ALIGNED(memalign)

HEAP_WRAPPER(void *, valloc, (size_t size))
{
    __typeof__(&wrapper_of_valloc) real = NEXT_OF(valloc);

    return real ? COUNTED(real(size), size) : NULL;
}

HEAP_WRAPPER(void *, pvalloc, (size_t size))
{
    __typeof__(&wrapper_of_pvalloc) real = NEXT_OF(pvalloc);
    size_t spare = -size % (size_t)getpagesize();

    return real ? COUNTED(real(size), size)
                : wrapper_of_valloc(size + spare < size ? size : size + spare);
}

void *counted_malloc(size_t size)
{
    return wrapper_of_malloc(size, 0, 0);
}

void *counted_memalign(size_t alignment, size_t size)
{
    return wrapper_of_memalign(alignment, size);
}
