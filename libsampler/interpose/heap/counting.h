/* interpose/heap/ wraps the allocator. Most calls only count down, or test the filter, and jump on.
 *
 * An allocator's functions may call each other through our wrappers, yet each block must be counted
 * once. Most wrappers therefore hold the countdown during their call. malloc and operator new have
 * no time for that, and the operator may throw: their first call shows whether they lead to another
 * wrapper, and if so they count nothing. A block may pass the filter twice with no harm. */
#ifndef SAMPLER_INTERPOSE_HEAP_COUNTING_H
#define SAMPLER_INTERPOSE_HEAP_COUNTING_H

#include "base/next.h"
#include "interpose/heap/allocator.h"
#include "sources/heap/countdown.h"
#include "sources/heap/events.h"
#include "sources/heap/filter.h"

/* In the archive, the program's calls come through stubs; see local.mk. */
#ifdef SAMPLER_SHARED
#define HEAP_WRAPPER(type, symbol, parameters)                   \
    EXPORT type wrapper_of_##symbol parameters __asm__(#symbol); \
    __attribute__((aligned(CACHE_LINE))) type wrapper_of_##symbol parameters
#else
#define HEAP_WRAPPER(type, symbol, parameters)                            \
    __attribute__((visibility("protected")))                              \
    type wrapper_of_##symbol parameters __asm__("sampler_heap_" #symbol); \
    type wrapper_of_##symbol parameters
#endif

/* What the wrapper of `symbol` wraps, or NULL. */
#define NEXT_OF(symbol) ((__typeof__(&wrapper_of_##symbol))allocator_entry(ENTRY_##symbol))

/* For a block that did not pass the countdown; or NULL, if there was none to be had. */
void note_block(void *block, size_t size);

/* Before a block that may be sampled is given back. */
struct released note_release(void *block);

/* Whether the calling process may record an event. */
bool heap_is_own(void);

static ALWAYS_INLINE size_t hold_countdown(void)
{
    size_t bytes = own_countdown.bytes;

    own_countdown.bytes = SIZE_MAX;
    return bytes;
}

static ALWAYS_INLINE void *count_after_hold(size_t held_bytes, void *block, size_t size)
{
    own_countdown.bytes = held_bytes;
    if (!countdown_passes(size))
        note_block(block, size);
    return block;
}

/* The block that `call` gives, counted. */
#define COUNTED(call, size)                          \
    ({                                               \
        size_t held_bytes = hold_countdown();        \
        void *counted = call;                        \
        count_after_hold(held_bytes, counted, size); \
    })

static ALWAYS_INLINE struct released release_if_sampled(void *block)
{
    return __builtin_expect(may_be_sampled(block), 0) ? note_release(block) : (struct released){0};
}

/* The old block ends and a new one begins, even in the same place. With a size of 0, a result of
 * NULL means that the block was freed. */
#define REALLOCATED(block, call, size)                   \
    ({                                                   \
        struct released old = release_if_sampled(block); \
        void *moved = COUNTED(call, size);               \
                                                         \
        if (!moved && (size) > 0)                        \
            heap_undo_release((uintptr_t)(block), &old); \
        moved;                                           \
    })

/* malloc and the operators. They take up to two more words, which are passed on unread. */
typedef void *allocating_function(size_t size, uintptr_t second, uintptr_t third);

/* By entry: the real function, once it is known to lead to no wrapper; or to lead to one. */
HIDDEN extern allocating_function *_Atomic counting_entries[ENTRIES];
HIDDEN extern allocating_function *_Atomic passing_entries[ENTRIES];

/* For a call that did not pass the countdown, or is the entry's first. */
void *allocate_slowly(size_t size, uintptr_t second, uintptr_t third, enum entry_number entry);

/* NULL if the call must go the slow way. */
static ALWAYS_INLINE allocating_function *quick_way(enum entry_number entry, size_t size)
{
    allocating_function *counting =
        atomic_load_explicit(&counting_entries[entry], memory_order_relaxed);

    if (__builtin_expect(!counting, 0))
        return atomic_load_explicit(&passing_entries[entry], memory_order_relaxed);
    return countdown_passes(size) ? counting : NULL;
}

#endif
