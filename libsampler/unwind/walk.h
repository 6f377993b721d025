/* unwind/ turns registers and memory into a stack. All of it is signal-safe but libunwind_load.c.
 *
 * A walk is a function of registers, a module table and a memory reader. So one walker serves a
 * signal, a blocked thread, a stack copied from another process, and a test's made-up one. */
#ifndef SAMPLER_UNWIND_WALK_H
#define SAMPLER_UNWIND_WALK_H

#include "base/reader.h"
#include "dwarf/registers.h"
#include "unwind/rules.h"
#include "unwind/trace.h"

enum { WALK_SLOTS = 32 };

enum module_hold { HOLD_NONE, HOLD_GRANTED, HOLD_REFUSED };

struct walk {
    struct trace trace;
    struct code_map code;
    struct memory_reader reader;
    size_t sure_depth;       /* the frames beyond it rest on guesses that nothing has confirmed */
    unsigned checked_module; /* an unloadable module that is known to be there still */
    unsigned stack_switches;
    unsigned effort;   /* spent on code without unwind data, in decoded instructions or the like */
    uintptr_t sure_sp; /* at or above that of the last sure frame */
    uintptr_t readable_code_page;
    unsigned number; /* among the walks that have met generated code, or 0 */
    enum module_hold hold;
    bool met_unload;  /* after a walk that ended early: a dlclose was in its way */
    bool is_guess;    /* the current PC came from a guess */
    bool sp_is_vague; /* SP is only a lower bound */
    bool tracks_all;  /* slow: recover every register in every frame, and doubt unwind data */
    bool can_retry;   /* the slow way is still to come */
    bool can_follow;  /* instructions may be followed, which takes about 10 KiB of stack */
    struct registers registers;
    uintptr_t *slots; /* if set, receives where WALK_SLOTS of the return addresses were */
};

static inline void walk_begin(struct walk *walk, struct code_map code, struct memory_reader reader,
                              live_frame *frames, size_t limit)
{
    walk->trace = (struct trace){.frames = frames, .limit = limit};
    walk->code = code;
    walk->reader = reader;
    walk->checked_module = LIVE_NO_MODULE;
    walk->slots = NULL;
    walk->effort = walk->number = 0;
    walk->readable_code_page = 0;
    walk->can_follow = true;
    walk->hold = HOLD_NONE;
    walk->met_unload = false;
}

/* Each walk says why it ended. This one starts from any registers, with at least PC and SP. */
enum walk_end walk_from_registers(struct walk *walk, const struct registers *registers);

/* These start from a signal's context. */
enum walk_end walk_by_cfi(struct walk *walk, const ucontext_t *context);
enum walk_end walk_by_frame_pointers(struct walk *walk, const ucontext_t *context);

/* Walks the caller's own stack; the profiler's frames are left out as always. */
enum walk_end walk_from_here(struct walk *walk);

/* What the kernel reveals of a blocked thread. */
struct blocked_registers {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t first_argument; /* where vfork keeps its return address; 0 outside a system call */
};

/* Walks another thread that is blocked in the kernel. */
enum walk_end walk_blocked(struct walk *walk, struct blocked_registers at);

#endif
