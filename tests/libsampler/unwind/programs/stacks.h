/* Takes stacks with each of the walkers, compares them, and counts the verdicts. */
#ifndef WALKER_STACKS_H
#define WALKER_STACKS_H

#include "unwind/walk.h"

/* Leaf first. A frame is an address and its LIVE_RETURN_ADDRESS flag, or a pseudo-frame. */
struct stack {
    size_t depth;
    live_frame frames[TRACE_CAPACITY];
};

typedef enum walk_end walker(struct walk *walk, const ucontext_t *context);

/* Returns whether libunwind is there. */
bool stacks_init(void);

/* Call from a thread's routine, with the address of its frame. */
void stacks_move_to_thread(void *frame, void *(*routine)(void *));

void stack_take(struct stack *stack, walker *walk_by, const ucontext_t *context);

walker ask_libunwind, ask_libunwind_or_cfi;

/* A walker that sees only what the kernel tells of a blocked thread. */
walker walk_as_blocked;

bool stack_is_whole(const struct stack *stack);
bool stacks_are_equal(const struct stack *a, const struct stack *b);
bool stack_ends_with(const struct stack *stack, const struct stack *root_end);

/* Whether every frame of `part` is in `whole`, in the same order. */
bool stack_is_part_of(const struct stack *part, const struct stack *whole);

/* For such a part: whether a pseudo-frame stands wherever frames are missing. */
bool stack_marks_its_gaps(const struct stack *part, const struct stack *whole);

bool stack_has_unwind_data(const struct stack *stack);

/* Whether the code belongs to the C library or the loader. */
bool is_in_runtime(uintptr_t pc);

/* Counts an event of that name, which must be a constant. */
void count(const char *name);

/* Counts an event, and shows the first few on stderr. */
void count_mismatch(const char *name, const struct stack *found, const struct stack *expected);

/* Counts a point, under the name of its module too. */
void count_point(uintptr_t pc);

void print_counts(void);

#endif
