/* The pieces that the walkers are made of. */
#ifndef SAMPLER_UNWIND_WALK_STEPS_H
#define SAMPLER_UNWIND_WALK_STEPS_H

#include "unwind/walk.h"

enum { WORD_SIZE = sizeof(uintptr_t), MAX_STACK_SWITCHES = 64 };

static inline bool may_be_code(uint64_t address)
{
    return address >= SMALLEST_PAGE && address <= LIVE_ADDRESS_MASK;
}

/* Starts at the frame in walk->registers. */
static ALWAYS_INLINE void walk_restart(struct walk *walk, bool tracks_all)
{
    walk->trace.depth = walk->sure_depth = 0;
    walk->stack_switches = 0;
    walk->is_guess = walk->sp_is_vague = false;
    walk->tracks_all = tracks_all;
    reader_enter_stack(&walk->reader, walk->registers.value[ARCH_SP]);
}

static ALWAYS_INLINE struct rule walk_current_rule(struct walk *walk)
{
    const struct registers *registers = &walk->registers;

    return rule_find(walk->code, registers->pc - registers->follows_call, registers->follows_call,
                     &walk->checked_module);
}

/* NULL for generated code. */
static inline const struct module *walk_module_of(const struct walk *walk, struct rule rule)
{
    return rule.module == LIVE_NO_MODULE ? NULL : module_with_id(walk->code.modules, rule.module);
}

/* Records the current frame. A return address counts as sure if unwind data led to it and it lies
 * in a module, or if a guess led to it and it follows a call in a module. */
enum walk_end walk_add_frame(struct walk *walk, struct rule rule);

/* Records the current frame and its callers, by unwind data where there is any. */
enum walk_end walk_on(struct walk *walk);

/* Steps out of code that has no unwind data, by its instructions or else its frame pointer. */
enum walk_end step_without_cfi(struct walk *walk, struct rule rule);

/* Steps out of a frame that is taken to have a frame record. */
enum walk_end step_by_frame_pointer(struct walk *walk, struct rule rule);

/* The call before a return address in `module`, which may be NULL. */
enum call_kind call_before(struct walk *walk, const struct module *module, uintptr_t return_address,
                           uintptr_t *target);

/* Whether a direct call's target only passes the call on. */
bool is_stub(struct walk *walk, uintptr_t target);

/* Whether `pc`, which has no unwind data, is the trampoline that a signal handler returns to. */
bool is_sigreturn(struct walk *walk, struct rule rule, uintptr_t pc);

/* Drops the frames that nothing confirms from a walk that ended early. */
enum walk_end walk_conclude(struct walk *walk, enum walk_end end);

static inline bool walk_hold_modules(struct walk *walk)
{
    if (walk->hold == HOLD_NONE)
        walk->hold = modules_hold(walk->code.modules) ? HOLD_GRANTED : HOLD_REFUSED;
    return walk->hold == HOLD_GRANTED;
}

/* The module at an address that need not be in use, if it is safe to read. */
static inline const struct module *walk_held_module_at(struct walk *walk, uintptr_t address)
{
    return walk_hold_modules(walk) ? module_at(walk->code.modules, address)
                                   : permanent_module_at(walk->code.modules, address);
}

/* Every walk that may have guessed ends here. */
static ALWAYS_INLINE enum walk_end walk_finish(struct walk *walk, enum walk_end end)
{
    if (walk->hold == HOLD_GRANTED)
        modules_release(walk->code.modules);
    walk->met_unload = walk->hold == HOLD_REFUSED;
    walk->hold = HOLD_NONE;
    return end == WALK_ROOT ? end : walk_conclude(walk, end);
}

#endif
