/* The wrappers that others fall back on. */
#ifndef SAMPLER_INTERPOSE_HEAP_C_FUNCTIONS_H
#define SAMPLER_INTERPOSE_HEAP_C_FUNCTIONS_H

#include "interpose/heap/counting.h"

void *counted_malloc(size_t size);
void *counted_memalign(size_t alignment, size_t size);

/* free and its kin take up to two more words, which are passed on unread. */
typedef void releasing_function(void *block, uintptr_t second, uintptr_t third);

/* An entry that the allocator lacks is served by free. */
void release_slowly(void *block, uintptr_t second, uintptr_t third, enum entry_number entry);

#define WRAP_RELEASE(symbol)                                                     \
    HEAP_WRAPPER(void, symbol, (void *block, uintptr_t second, uintptr_t third)) \
    {                                                                            \
        releasing_function *real = entry_if_found(ENTRY_##symbol);               \
                                                                                 \
        if (__builtin_expect(real && !may_be_sampled(block), 1))                 \
            real(block, second, third);                                          \
        else                                                                     \
            release_slowly(block, second, third, ENTRY_##symbol);                \
    }

#endif
