/* The default walker: a cache probe and two loads for nearly every frame. */
#include "dwarf/cfi_step.h"
#include "unwind/walk_steps.h"

/* SP must rise, or the walk could go round for ever. It may fall only on the way to another stack:
 * out of a signal handler, or of a runtime that extends or switches stacks. */
static bool accept_sp(struct walk *walk, uintptr_t callee_sp, bool callee_was_interrupted)
{
    uintptr_t sp = walk->registers.value[ARCH_SP];

    if (!reader_window_holds(&walk->reader, sp))
        reader_enter_stack(&walk->reader, sp);
    if (sp > callee_sp || (sp == callee_sp && callee_was_interrupted))
        return true;
    return sp != callee_sp && ++walk->stack_switches <= MAX_STACK_SWITCHES;
}

__attribute__((noinline)) static enum walk_end step_by_whole_cfi(struct walk *walk,
                                                                 struct rule rule)
{
    struct registers *registers = &walk->registers;
    uintptr_t sp = registers->value[ARCH_SP];
    bool was_interrupted = !registers->follows_call;

    if (walk->sp_is_vague)
        registers->known &= ~REGISTER_BIT(ARCH_SP);
    switch (cfi_step(&walk_module_of(walk, rule)->image.tables, registers, &walk->reader)) {
    case OUTCOME_DONE:
        walk->sp_is_vague = false;
        return !registers->pc || accept_sp(walk, sp, was_interrupted) ? WALK_GOES_ON
                                                                      : WALK_BAD_STACK;
    case OUTCOME_NEEDS_REGISTER:
        return WALK_NEEDS_REGISTER;
    case OUTCOME_BAD_STACK:
        return WALK_BAD_STACK;
    default:
        return WALK_NO_UNWIND_DATA;
    }
}

static enum walk_end step_by_rule(struct walk *walk, struct rule rule)
{
    struct registers *registers = &walk->registers;
    uintptr_t sp = registers->value[ARCH_SP], *fp = &registers->value[ARCH_FP];
    uint32_t fp_known = registers->known & REGISTER_BIT(ARCH_FP);
    uintptr_t cfa = (rule.kind == RULE_FROM_FP ? *fp : sp) + (uintptr_t)rule.cfa_words * WORD_SIZE;
    uintptr_t return_address = registers->value[ARCH_RA];
    bool was_interrupted = !registers->follows_call;

    if (rule.kind == RULE_FROM_FP && !fp_known)
        return WALK_NEEDS_REGISTER;
    if (!ARCH_CALL_PUSHES && walk->sp_is_vague && rule.kind == RULE_FROM_SP) {
        /* FP points at this frame's record, and the rule says how far that is from the CFA. */
        if (!rule.fp_words || !fp_known)
            return WALK_NO_UNWIND_DATA;
        cfa = *fp - (uintptr_t)rule.fp_words * WORD_SIZE;
    }

    if (ARCH_CALL_PUSHES || rule.ra_words) {
        if (!read_stack_word(&walk->reader, cfa + (uintptr_t)rule.ra_words * WORD_SIZE,
                             &return_address))
            return WALK_BAD_STACK;
    } else if (!was_interrupted || !register_is_known(registers, ARCH_RA)) {
        return WALK_NEEDS_REGISTER;
    }
    if (rule.fp_words) {
        if (!read_stack_word(&walk->reader, cfa + (uintptr_t)rule.fp_words * WORD_SIZE, fp))
            return WALK_BAD_STACK;
        fp_known = REGISTER_BIT(ARCH_FP);
    }

    registers->pc = arch_code_address(return_address);
    registers->value[ARCH_SP] = cfa;
    registers->known = REGISTER_BIT(ARCH_SP) | fp_known;
    registers->follows_call = true;
    walk->sp_is_vague = false;
    return accept_sp(walk, sp, was_interrupted) ? WALK_GOES_ON : WALK_BAD_STACK;
}

static ALWAYS_INLINE enum walk_end add_frame(struct walk *walk, struct rule rule)
{
    const struct registers *registers = &walk->registers;
    bool follows_call = registers->follows_call && rule.kind != RULE_COROUTINE;

    if (rule.flags & RULE_HIDDEN)
        return WALK_GOES_ON;
    if (!trace_add(&walk->trace, frame_at(registers->pc, rule.module, follows_call)))
        return WALK_TOO_DEEP;
    if (!registers->follows_call || (rule.module != LIVE_NO_MODULE && !walk->is_guess)) {
        walk->sure_depth = walk->trace.depth;
        walk->sure_sp = registers->value[ARCH_SP];
    }
    return WALK_GOES_ON;
}

enum walk_end walk_add_frame(struct walk *walk, struct rule rule)
{
    return add_frame(walk, rule);
}

/* Hand-written unwind data can be wrong. If it leads to no return address, the instructions may
 * know better. */
__attribute__((noinline)) static enum walk_end step_with_doubt(struct walk *walk, struct rule rule)
{
    struct registers callee = walk->registers, caller;
    enum verdict unused = VERDICT_NONE;
    bool was_vague = walk->sp_is_vague;
    enum walk_end end = step_by_whole_cfi(walk, rule);

    if (was_vague || !walk->can_follow || walk->effort > MAX_EFFORT ||
        (end == WALK_GOES_ON &&
         (!walk->registers.follows_call || is_return_address(walk, walk->registers.pc))))
        return end;
    caller = walk->registers;
    walk->registers = callee;
    if (step_by_following(walk, rule, &unused) == WALK_GOES_ON)
        return WALK_GOES_ON;
    walk->registers = caller;
    return end;
}

/* Whether a rule that was read from the code serves as well as reading it again. */
static bool can_apply_followed(const struct walk *walk, struct rule rule)
{
    return !walk->tracks_all && !walk->is_guess &&
           (rule.kind == RULE_FROM_FP ? register_is_known(&walk->registers, ARCH_FP)
                                      : !walk->sp_is_vague);
}

static inline enum walk_end step(struct walk *walk, struct rule rule)
{
    if (rule.kind == RULE_NONE || ((rule.flags & RULE_FOLLOWED) && !can_apply_followed(walk, rule)))
        return step_without_cfi(walk, rule);
    if (rule.kind == RULE_ROOT || rule.kind == RULE_COROUTINE)
        return WALK_ROOT;
    if (walk->tracks_all)
        return step_with_doubt(walk, rule);
    return rule.kind == RULE_COMPLEX ? step_by_whole_cfi(walk, rule) : step_by_rule(walk, rule);
}

/* Nearly every frame passes through here: visible, described by a rule, on the thread's own stack.
 * Stops at the first frame that is not, and returns its rule. */
SAMPLE_PATH __attribute__((noinline)) static struct rule walk_plain_frames(struct walk *walk,
                                                                           struct rule rule)
{
    struct registers *registers = &walk->registers;
    uintptr_t pc = registers->pc, sp = registers->value[ARCH_SP], fp = registers->value[ARCH_FP];
    live_frame mark = registers->follows_call ? LIVE_RETURN_ADDRESS : 0;
    size_t depth = walk->trace.depth;
    size_t limit = walk->trace.limit < TRACE_WHOLE_FRAMES ? walk->trace.limit : TRACE_WHOLE_FRAMES;

    while (rule.kind <= RULE_FROM_FP && !(rule.flags & RULE_HIDDEN) && rule.ra_words &&
           depth < limit) {
        uintptr_t cfa =
            (rule.kind == RULE_FROM_FP ? fp : sp) + (uintptr_t)rule.cfa_words * WORD_SIZE;
        uintptr_t ra_slot = cfa + (uintptr_t)rule.ra_words * WORD_SIZE;
        uintptr_t fp_slot = rule.fp_words ? cfa + (uintptr_t)rule.fp_words * WORD_SIZE : ra_slot;

        if (cfa <= sp || !reader_window_holds(&walk->reader, ra_slot) ||
            !reader_window_holds(&walk->reader, fp_slot))
            break;

        uintptr_t caller = arch_code_address(reader_window_word(&walk->reader, ra_slot));
        uintptr_t saved_fp = reader_window_word(&walk->reader, fp_slot);
        if (!may_be_code(caller))
            break;
        walk->trace.frames[depth] = frame_at(pc, rule.module, false) | mark;
        if (walk->slots)
            walk->slots[depth % WALK_SLOTS] = ra_slot;
        depth++;
        fp = rule.fp_words ? saved_fp : fp;
        sp = cfa;
        pc = caller;
        mark = LIVE_RETURN_ADDRESS;
        if (!rule_find_recent(walk->code.rules, pc - 1, &rule) ||
            ((rule.flags & RULE_UNLOADABLE) && rule.module != walk->checked_module))
            rule = rule_find(walk->code, pc - 1, true, &walk->checked_module);
    }
    if (depth != walk->trace.depth) {
        walk->trace.depth = walk->sure_depth = depth;
        registers->pc = pc;
        registers->follows_call = true;
        registers->known = REGISTER_BIT(ARCH_SP) | REGISTER_BIT(ARCH_FP);
        registers->value[ARCH_SP] = walk->sure_sp = sp;
        registers->value[ARCH_FP] = fp;
    }
    return rule;
}

static bool is_on_own_stack(const struct walk *walk)
{
    uintptr_t sp = walk->registers.value[ARCH_SP];

    return reader_window_holds(&walk->reader, sp) && is_on_thread_stack(walk, sp);
}

enum walk_end walk_on(struct walk *walk)
{
    const struct registers *registers = &walk->registers;

    /* Hidden frames are not counted by the trace, so the loop has a count of its own. */
    for (size_t steps = 0; steps < TRACE_WALK_LIMIT; steps++) {
        /* Coroutine libraries end their stacks with a null return address. On the thread's own
         * stack, a null is what a wrong step finds. */
        if (registers->pc == 0 && registers->follows_call && !walk->is_guess &&
            !is_on_own_stack(walk))
            return WALK_ROOT;
        if (!may_be_code(registers->pc))
            return walk->is_guess ? WALK_NO_UNWIND_DATA : WALK_BAD_STACK;

        struct rule rule = walk_current_rule(walk);
        if (walk->is_guess && rule_is_from_data(rule))
            return WALK_NO_UNWIND_DATA;
        if (!walk->tracks_all && !walk->sp_is_vague && !walk->is_guess &&
            register_is_known(registers, ARCH_FP))
            rule = walk_plain_frames(walk, rule);

        enum walk_end end = add_frame(walk, rule);
        if (end == WALK_GOES_ON)
            end = step(walk, rule);
        if (end != WALK_GOES_ON)
            return end;
    }
    return WALK_TOO_DEEP;
}

/* Whether the walk has stopped at something that is no frame at all. */
static bool has_strayed(struct walk *walk)
{
    return walk->registers.follows_call && !is_return_address(walk, walk->registers.pc);
}

/* A few frames, such as that of the loader's lazy binding, hang on a register that rules do not
 * follow. Those stacks are walked again the slow way, from `start`, as are those that lead astray.
 */
static enum walk_end walk_to_the_end(struct walk *walk, const struct registers *start)
{
    enum { DEEPEST_DOUBT = 128 };

    walk->can_retry = true;

    enum walk_end end = walk_on(walk);
    if (end == WALK_NEEDS_REGISTER || (end != WALK_ROOT && end != WALK_TOO_DEEP &&
                                       walk->trace.depth < DEEPEST_DOUBT && has_strayed(walk))) {
        walk->registers = *start;
        walk_restart(walk, true);
        end = walk_on(walk);
    }
    return walk_finish(walk, end);
}

enum walk_end walk_from_registers(struct walk *walk, const struct registers *registers)
{
    walk->registers = *registers;
    walk_restart(walk, false);
    return walk_to_the_end(walk, registers);
}

__attribute__((noinline)) static enum walk_end walk_the_rest(struct walk *walk,
                                                             const ucontext_t *context)
{
    struct registers start;

    registers_from_context(&start, context);
    if (walk->trace.depth == 0)
        walk->registers = start;
    return walk_to_the_end(walk, &start);
}

/* The same as walk_from_registers, but most walks need to load only three of them. */
SAMPLE_PATH enum walk_end walk_by_cfi(struct walk *walk, const ucontext_t *context)
{
    struct registers *registers = &walk->registers;

    registers->pc = arch_context_pc(context);
    registers->follows_call = false;
    registers->value[ARCH_SP] = arch_context_register(context, ARCH_SP);
    registers->value[ARCH_FP] = arch_context_register(context, ARCH_FP);
    walk_restart(walk, false);
    if (may_be_code(registers->pc)) {
        struct rule rule = walk_plain_frames(walk, walk_current_rule(walk));

        if (rule.kind == RULE_ROOT && walk->trace.depth > 0 &&
            add_frame(walk, rule) == WALK_GOES_ON)
            return WALK_ROOT;
    }
    return walk_the_rest(walk, context);
}

/* Asking for the frame's address makes the compiler keep a frame record. */
__attribute__((noinline)) enum walk_end walk_from_here(struct walk *walk)
{
    const uintptr_t *record = __builtin_frame_address(0);

    walk->registers = (struct registers){.follows_call = true};
    walk->registers.pc = arch_code_address((uintptr_t)__builtin_return_address(0));
    register_set(&walk->registers, ARCH_SP, (uintptr_t)__builtin_dwarf_cfa());
    register_set(&walk->registers, ARCH_FP, record[0]);
    walk_restart(walk, false);

    enum walk_end end = walk_on(walk);
    __asm__ volatile("" ::: "memory"); /* no tail call: the walk reads through this frame */
    return walk_finish(walk, end);
}
