/* Recognizes a stack that has been walked before, for callers that have only a few nanoseconds and
 * a few words of stack for each frame. It reads no unwind data, and gives no frames.
 *
 * A thread's outer frames are usually those of its last walk. A step depends only on its frame and
 * on two words of the stack. So where a frame is as it was, and so are those words from there to
 * the root, the rest of the walk is known, and checking that takes no lookups. */
#ifndef SAMPLER_UNWIND_WALK_HASH_H
#define SAMPLER_UNWIND_WALK_HASH_H

#include "unwind/walk.h"

/* The frame that a function returns to. */
struct call_site {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
};

/* That of the function that it stands in. Asking for its address makes it keep a frame record. */
#define CALL_SITE()                                                                \
    ((struct call_site){arch_code_address((uintptr_t)__builtin_return_address(0)), \
                        (uintptr_t)__builtin_dwarf_cfa(),                          \
                        *(const uintptr_t *)__builtin_frame_address(0)})

struct stack_word {
    const uintptr_t *address;
    uintptr_t value;
};

struct walked_frame {
    struct stack_word return_address;
    struct stack_word saved_fp; /* the return address again, if no caller needs this */
    struct call_site site;
    uint64_t hash; /* from the root to here */
    bool needs_fp;
    bool may_be_unloaded;
};

enum { WALKED_FRAMES = 144 };

/* A thread's last walk, from the root inward. It starts with a `count` of 0. */
struct walked_stack {
    unsigned count;
    bool is_in_use; /* by a walk that a signal has interrupted */
    struct walked_frame frames[WALKED_FRAMES];
};

/* A hash of all frames of the calling thread from `site` to the root. 0 unless cached rules lead
 * all the way there, on `stack`. Gives its cost, in steps to a caller. */
uint64_t walk_to_hash(struct code_map code, const struct stack_extent *stack,
                      struct walked_stack *last, const struct call_site *site, uint32_t *steps);

#endif
