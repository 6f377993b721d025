/* The program's own allocator, to which the wrappers pass their calls. Each goes to the next
 * definition of the same name, so that sized deletes, new handlers and exceptions work as before.
 */
#ifndef SAMPLER_INTERPOSE_HEAP_ALLOCATOR_H
#define SAMPLER_INTERPOSE_HEAP_ALLOCATOR_H

#include "base/warm.h"
#include "interpose/heap/entries.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL for what has not been looked up yet, or does not exist. */
HIDDEN extern void *_Atomic next_entries[ENTRIES];

static ALWAYS_INLINE void *entry_if_found(enum entry_number entry)
{
    return atomic_load_explicit(&next_entries[entry], memory_order_relaxed);
}

/* Looks up those that remain. NULL also for the calls that the lookup itself makes. */
void *allocator_look_up(enum entry_number entry);

static ALWAYS_INLINE void *allocator_entry(enum entry_number entry)
{
    void *function = entry_if_found(entry);

    return __builtin_expect(function != NULL, 1) ? function : allocator_look_up(entry);
}

/* Zeroed memory for those calls, or NULL. free passes over it. */
void *early_allocate(size_t size);

enum { EARLY_SPACE = 8192 };

HIDDEN extern char early_space[EARLY_SPACE];

static ALWAYS_INLINE bool is_early(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early_space < EARLY_SPACE;
}

/* 0 for any other block. */
size_t early_size_of(const void *block);

/* Whether the code is in the allocator's own library. */
bool is_allocator_code(uintptr_t address);

/* In a static program only, from the linker: the usual functions, in their order. */
__attribute__((weak)) extern void *const sampler_heap_real_functions[];

#endif
