/* Recognizes a stack that has been walked before, for callers that have only a few nanoseconds and
 * a few words of stack for each frame. It reads no unwind data, and keeps no frames. */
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

/* A hash of all frames of the calling thread from `site` to the root. 0 unless cached rules lead
 * all the way there, on `stack`. Gives the number of frames that it read. */
uint64_t walk_to_hash(struct code_map code, const struct stack_extent *stack,
                      const struct call_site *site, uint32_t *depth);

#endif
