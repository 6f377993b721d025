/* Runs the library's walker on another process's threads. */
#ifndef SYMPROF_OUTSIDE_STACKS_H
#define SYMPROF_OUTSIDE_STACKS_H

#include "outside/address_space.h"
#include "outside/records.h"
#include "unwind/walk.h"
#include "waits/call.h"

struct user_stack {
    live_frame frames[TRACE_CAPACITY];
    size_t depth;
    const char *cut; /* the pseudo-frame above them if they do not reach the root; or NULL */
};

const char *pseudo_frame_name(live_frame frame);

/* The memory of a running process as it is now. It keeps the last page that it read. */
struct live_memory {
    struct memory_source source;
    pid_t tid;
    uintptr_t page;
    uint8_t bytes[SMALLEST_PAGE];
};

/* Call it before each walk. */
struct memory_source *live_memory_reset(struct live_memory *memory, pid_t tid);

/* Leaves no frames for a sample that has no user code under it. */
void walk_sample(struct address_space *space, const struct stack_sample *sample,
                 struct user_stack *stack);

void walk_blocked_thread(struct address_space *space, struct memory_source *memory,
                         const struct blocked_call *call, struct user_stack *stack);

/* For a program of another word size, which the walker cannot read. */
void keep_only_leaf(uintptr_t pc, struct user_stack *stack);

#endif
