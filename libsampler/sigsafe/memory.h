/* Reads that cannot fault. The library never handles SIGSEGV, which belongs to the host. */
#ifndef SAMPLER_SIGSAFE_MEMORY_H
#define SAMPLER_SIGSAFE_MEMORY_H

#include "sigsafe/sys.h"

/* Copies from memory that may be unmapped at any moment. Under a seccomp filter, where an unusual
 * system call can be fatal, it probes and then reads. */
bool memory_copy(void *copy, uintptr_t address, size_t size);

/* A thread's own stack, or zeros where it is not known. */
struct stack_extent {
    uintptr_t low;
    uintptr_t high;
    uintptr_t entry; /* SP when the C library handed over the thread */
};

struct page_copy {
    uintptr_t address;
    uintptr_t words[SMALLEST_PAGE / sizeof(uintptr_t)];
};

struct stack_reader {
    uintptr_t trusted_start; /* the part of the thread's stack that is in use */
    uintptr_t trusted_size;
    uintptr_t probed_page;
    struct stack_extent extent;
    struct page_copy *other_thread; /* set when the stack can change or vanish under the walk */
};

/* Tells the reader that the walk has come to a new stack. */
static inline void stack_enter(struct stack_reader *reader, uintptr_t sp)
{
    const struct stack_extent *extent = &reader->extent;

    if (sp >= extent->low + ARCH_RED_ZONE && sp < extent->high && !reader->other_thread) {
        reader->trusted_start = sp - ARCH_RED_ZONE;
        reader->trusted_size = extent->high - reader->trusted_start;
    }
}

static inline bool stack_is_trusted(const struct stack_reader *reader, uintptr_t address)
{
    return address - reader->trusted_start < reader->trusted_size &&
           address % sizeof(uintptr_t) == 0;
}

bool stack_read_elsewhere(struct stack_reader *reader, uintptr_t address, uintptr_t *value);

/* Reads a word that unwind data says is in a live frame. */
static inline bool stack_read(struct stack_reader *reader, uintptr_t address, uintptr_t *value)
{
    if (__builtin_expect(!stack_is_trusted(reader, address), 0))
        return stack_read_elsewhere(reader, address, value);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no stack holds address 0 */
    *value = *(const uintptr_t *)address;
    return true;
}

/* Reads a word at what may be any number at all, such as junk in the frame register.
 * `live_address` is in a frame that is known to be live, or 0. */
bool stack_read_guess(struct stack_reader *reader, uintptr_t live_address, uintptr_t address,
                      uintptr_t *value);

#endif
