/* The pieces that the walkers are made of. */
#ifndef SAMPLER_UNWIND_WALK_STEPS_H
#define SAMPLER_UNWIND_WALK_STEPS_H

#include "unwind/walk.h"

enum { WORD_SIZE = sizeof(uintptr_t), MAX_STACK_SWITCHES = 64, LEAST_STACK_DISTANCE = 64 * 1024 };

/* Past MAX_EFFORT, a walk spends only a little on each further frame. */
enum { EFFORT_OF_LOOKUP = 4, EFFORT_OF_PROBE = 16, EFFORT_OF_COPY = 64, MAX_EFFORT = 16384 };

static inline bool may_be_code(uint64_t address)
{
    return address >= SMALLEST_PAGE && address <= LIVE_ADDRESS_MASK;
}

static inline bool is_on_thread_stack(const struct walk *walk, uintptr_t address)
{
    return address >= walk->reader.stack.low && address < walk->reader.stack.high;
}

static inline bool may_be_return_address(const struct walk *walk, uintptr_t word)
{
    return may_be_code(word) && !is_on_thread_stack(walk, word);
}

/* Starts at the frame in walk->registers. */
static ALWAYS_INLINE void walk_restart(struct walk *walk, bool tracks_all)
{
    walk->trace.depth = walk->sure_depth = 0;
    walk->stack_switches = 0;
    walk->sure_sp = walk->registers.value[ARCH_SP];
    walk->is_guess = walk->sp_is_vague = walk->can_retry = false;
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

/* Steps out of code that has no unwind data, in whichever way can be trusted. */
enum walk_end step_without_cfi(struct walk *walk, struct rule rule);

/* Two of those ways, which stay in the frame if they fail. The first follows the code to a return,
 * and revises what is known of it. The second is for code that never gets there. */
enum walk_end step_by_following(struct walk *walk, struct rule rule, enum verdict *verdict);
enum walk_end step_by_entry(struct walk *walk, struct rule rule);

/* Ends each such step, once the registers are the caller's. `is_sure` is what returns_into_module
 * says of its PC. */
void walk_enter_caller(struct walk *walk, bool is_sure, bool sp_is_exact);

/* After a walk that found no way on: adds a gap and the outer frames, if some of those are sure. */
enum walk_end walk_from_root(struct walk *walk);

/* Steps out of a frame that is taken to have a frame record. */
enum walk_end step_by_frame_pointer(struct walk *walk, struct rule rule);

/* The call before a return address in `module`, which may be NULL. */
enum call_kind call_before(struct walk *walk, const struct module *module, uintptr_t return_address,
                           uintptr_t *target);

/* Whether there is such a call, or makecontext or a signal has made the address up. */
bool is_return_address_in(struct walk *walk, const struct module *module, uintptr_t address);

/* These take any word. The first gives the module that a call before it would lie in, or NULL. */
const struct module *module_before(struct walk *walk, uintptr_t word);
enum call_kind call_in_module_before(struct walk *walk, uintptr_t word, uintptr_t *target);
bool is_return_address(struct walk *walk, uintptr_t word);
bool returns_into_module(struct walk *walk, uintptr_t word);

/* For a word that is in no module. */
bool is_generated_return_address(struct walk *walk, uintptr_t word);

/* Whether the frame is in generated code, and the word points near it. */
bool is_in_same_runtime(struct walk *walk, struct rule rule, uintptr_t word);

/* Whether the code at `pc` soon takes SP from the frame at FP, as an interpreter does after a call.
 */
bool reloads_sp_by_fp(struct walk *walk, uintptr_t pc);

/* Whether the trampoline that a signal handler returns to begins at `pc`. */
bool is_sigreturn(struct walk *walk, const struct module *module, uintptr_t pc);

/* The registers that a signal interrupted, given the PC and SP in that trampoline. */
bool read_signal_frame(struct walk *walk, uintptr_t pc, uintptr_t sp,
                       struct registers *interrupted);

/* Whether the frame, which has no unwind data, is in that trampoline. */
bool is_in_signal_trampoline(struct walk *walk, struct rule rule);

/* Reads any address. `live` is one in a frame that is known to be live, or 0. */
static inline bool walk_read_word(struct walk *walk, uintptr_t live, uintptr_t address,
                                  uintptr_t *value)
{
    if (!reader_window_holds(&walk->reader, address) && page_of(address) != page_of(live))
        walk->effort += EFFORT_OF_COPY;
    return read_guessed_word(&walk->reader, live, address, value);
}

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

/* During a dlclose, a step without unwind data may lead only into a module that stays. */
static inline bool walk_can_enter(struct walk *walk, uintptr_t return_address)
{
    return walk_hold_modules(walk) || permanent_module_at(walk->code.modules, return_address - 1);
}

/* Whether it is safe to read where a word points that need not be in use at all. */
static inline bool walk_can_read_anywhere(const struct walk *walk)
{
    return walk->reader.source || !memory_copy_must_probe();
}

/* Every walk that may have guessed ends here. */
static ALWAYS_INLINE enum walk_end walk_finish(struct walk *walk, enum walk_end end)
{
    if (end != WALK_ROOT)
        end = walk_conclude(walk, end);
    if (end == WALK_NO_UNWIND_DATA && walk->can_follow && walk->trace.depth > 0)
        end = walk_from_root(walk);
    if (walk->hold == HOLD_GRANTED)
        modules_release(walk->code.modules);
    walk->met_unload = walk->hold == HOLD_REFUSED;
    walk->hold = HOLD_NONE;
    return end;
}

#endif
