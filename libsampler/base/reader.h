/* How a stack walk reads memory: that of the calling thread, of another thread, or of a copy. */
#ifndef SAMPLER_BASE_READER_H
#define SAMPLER_BASE_READER_H

#include "base/memory.h"

/* A thread's own stack, or zeros where it is not known. */
struct stack_extent {
    uintptr_t low;
    uintptr_t high;
    uintptr_t entry;   /* SP when the C library handed over the thread */
    uintptr_t routine; /* what it was handed to, or 0 for the first thread */
};

/* Memory that is not the calling thread's to read directly. Embed it to give it state. */
struct memory_source {
    bool (*read)(struct memory_source *source, void *copy, uintptr_t address, size_t size);
};

/* The window is the part of the stack that a plain load can read, at address + window_shift. */
struct memory_reader {
    uintptr_t window_start;
    uintptr_t window_size;
    uintptr_t window_shift;
    uintptr_t probed_page;
    struct stack_extent stack;
    struct memory_source *source; /* NULL for the calling thread */
};

static inline struct memory_reader reader_of_own_thread(const struct stack_extent *stack)
{
    return (struct memory_reader){.stack = *stack};
}

static inline struct memory_reader reader_of_source(const struct stack_extent *stack,
                                                    struct memory_source *source)
{
    return (struct memory_reader){.stack = *stack, .source = source};
}

/* For `size` bytes of a stack that were copied from `address` to `words`. `rest` is asked for all
 * else, such as generated code, and may refuse. */
static inline struct memory_reader reader_of_copy(const struct stack_extent *stack,
                                                  const uintptr_t *words, uintptr_t address,
                                                  size_t size, struct memory_source *rest)
{
    return (struct memory_reader){.window_start = address,
                                  .window_size = size - size % sizeof *words,
                                  .window_shift = (uintptr_t)words - address,
                                  .stack = *stack,
                                  .source = rest};
}

/* The source for another thread of this process, whose stack can change or vanish under the walk.
 * It keeps the last page that it read. */
struct other_thread_memory {
    struct memory_source source;
    uintptr_t page;
    uintptr_t words[SMALLEST_PAGE / sizeof(uintptr_t)];
};

/* Call it before each walk. */
struct memory_source *other_thread_memory_reset(struct other_thread_memory *memory);

/* Tells the reader that the walk has come to a new stack. */
static inline void reader_enter_stack(struct memory_reader *reader, uintptr_t sp)
{
    const struct stack_extent *stack = &reader->stack;

    if (sp >= stack->low + ARCH_RED_ZONE && sp < stack->high && !reader->source) {
        reader->window_start = sp - ARCH_RED_ZONE;
        reader->window_size = stack->high - reader->window_start;
    }
}

static inline bool reader_window_holds(const struct memory_reader *reader, uintptr_t address)
{
    return address - reader->window_start < reader->window_size && address % sizeof(uintptr_t) == 0;
}

static inline uintptr_t reader_window_word(const struct memory_reader *reader, uintptr_t address)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no window holds address 0 */
    return *(const uintptr_t *)(address + reader->window_shift);
}

bool read_word_outside_window(struct memory_reader *reader, uintptr_t address, uintptr_t *value);

/* Reads a word that unwind data says is in a live frame. */
static inline bool read_stack_word(struct memory_reader *reader, uintptr_t address,
                                   uintptr_t *value)
{
    if (__builtin_expect(!reader_window_holds(reader, address), 0))
        return read_word_outside_window(reader, address, value);
    *value = reader_window_word(reader, address);
    return true;
}

/* Reads a word at what may be any number at all, such as junk in the frame register.
 * `live_address` is in a frame that is known to be live, or 0. */
bool read_guessed_word(struct memory_reader *reader, uintptr_t live_address, uintptr_t address,
                       uintptr_t *value);

/* Reads any bytes at any address. */
bool read_bytes(struct memory_reader *reader, void *copy, uintptr_t address, size_t size);

#endif
