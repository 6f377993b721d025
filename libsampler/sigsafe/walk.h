/* The stack walkers: functions of registers and a checked reader, so tests can make up stacks. */
#ifndef SAMPLER_SIGSAFE_WALK_H
#define SAMPLER_SIGSAFE_WALK_H

#include "sigsafe/memory.h"
#include "sigsafe/registers.h"
#include "sigsafe/trace.h"

enum { WALK_SLOTS = 32 };

enum module_hold { HOLD_NONE, HOLD_GRANTED, HOLD_REFUSED };

struct walk {
    struct trace trace;
    struct stack_reader reader;
    size_t sure_depth;       /* the frames beyond it rest on guesses that nothing has confirmed */
    unsigned checked_module; /* an unloadable module that is known to be there still */
    unsigned stack_switches;
    unsigned guesses;
    enum module_hold hold;
    bool is_guess;    /* the current PC came from a guess */
    bool sp_is_vague; /* SP is only a lower bound */
    bool tracks_all;  /* slow: recover every register in every frame */
    struct registers registers;
    uintptr_t *slots; /* if set, receives where WALK_SLOTS of the return addresses were */
};

static inline void walk_begin(struct walk *walk, live_frame *frames, size_t limit,
                              const struct stack_extent *extent)
{
    walk->trace = (struct trace){.frames = frames, .limit = limit};
    walk->reader = (struct stack_reader){.extent = *extent};
    walk->checked_module = LIVE_NO_MODULE;
    walk->slots = NULL;
    walk->guesses = 0;
    walk->hold = HOLD_NONE;
}

/* Each walks from a signal's context, and says why it ended. */
enum walk_end walk_by_cfi(struct walk *walk, const ucontext_t *context);
enum walk_end walk_by_frame_pointers(struct walk *walk, const ucontext_t *context);
enum walk_end walk_by_libunwind(struct walk *walk, const ucontext_t *context);

/* Walks by cfi where libunwind could deadlock, or misses the root and may have false frames. */
enum walk_end walk_by_libunwind_or_cfi(struct walk *walk, const ucontext_t *context);

/* Walks the caller's own stack; the profiler's frames are left out as always. */
enum walk_end walk_from_here(struct walk *walk);

/* What the kernel reveals of a blocked thread. */
struct blocked_registers {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t first_argument; /* where vfork keeps its return address; 0 outside a system call */
};

/* Walks another thread that is blocked in the kernel. */
enum walk_end walk_blocked(struct walk *walk, struct blocked_registers at, struct page_copy *copy);

#endif
