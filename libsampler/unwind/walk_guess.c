/* Steps through code without unwind data. Callers may go missing here, but are never invented:
 * a guessed frame stays only if it, or a frame beyond it, returns to just after a call. */
#include "unwind/walk_steps.h"

enum {
    ENTRY_FRAMES_SIZE = 256, /* what the C library uses before it calls the program */
    LEAST_STACK_DISTANCE = 64 * 1024,
};

enum call_kind call_before(struct walk *walk, const struct module *module, uintptr_t return_address,
                           uintptr_t *target)
{
    uint8_t code[ARCH_CALL_SIZE];

    if (!module_read_code(module, &walk->reader, return_address - sizeof code, code, sizeof code))
        return CALL_NONE;
    return arch_call_before(code, return_address, target);
}

static enum code_shape shape_at(struct walk *walk, const struct module *module, uintptr_t pc)
{
    uint8_t code[ARCH_SHAPE_SIZE];

    return module_read_code(module, &walk->reader, pc, code, sizeof code) ? arch_code_shape(code)
                                                                          : SHAPE_UNKNOWN;
}

bool is_stub(struct walk *walk, uintptr_t target)
{
    return shape_at(walk, walk_held_module_at(walk, target), target) == SHAPE_STUB;
}

bool is_sigreturn(struct walk *walk, struct rule rule, uintptr_t pc)
{
    const struct module *module = walk_module_of(walk, rule);
    bool may_hold_it =
        module ? module->is_runtime || module->path[0] == '[' : ARCH_KERNEL_PLACES_SIGRETURN;

    return may_hold_it && shape_at(walk, module, pc) == SHAPE_SIGRETURN;
}

/* Whether the call went to a function with unwind data, which cannot be the frame just left. */
static bool skips_a_frame(struct walk *walk, uintptr_t target)
{
    return rule_find(walk->code, target, false, &walk->checked_module).kind != RULE_NONE &&
           !is_stub(walk, target);
}

/* Moves to the caller at `return_address`, and judges how far to believe in it. */
static enum walk_end return_to(struct walk *walk, struct rule callee, uintptr_t return_address,
                               uintptr_t sp)
{
    struct registers *registers = &walk->registers;
    struct module_table *modules = walk->code.modules;
    uintptr_t target = 0;

    registers->pc = arch_code_address(return_address);
    registers->follows_call = true;
    registers->known &= REGISTER_BIT(ARCH_FP);
    register_set(registers, ARCH_SP, sp);
    if (!reader_window_holds(&walk->reader, sp))
        reader_enter_stack(&walk->reader, sp);

    walk->guesses++;
    if (!walk_hold_modules(walk) && !permanent_module_at(modules, registers->pc - 1))
        return WALK_NO_UNWIND_DATA;

    const struct module *module = module_at(modules, registers->pc - 1);
    enum call_kind call = module ? call_before(walk, module, registers->pc, &target) : CALL_NONE;
    walk->is_guess =
        !module || (call == CALL_NONE && registers->pc != modules->landmarks.coroutine_return &&
                    shape_at(walk, module, registers->pc) != SHAPE_SIGRETURN);

    if (call == CALL_DIRECT && callee.kind == RULE_NONE &&
        (walk->hold == HOLD_GRANTED || permanent_module_at(modules, target)) &&
        skips_a_frame(walk, target) && !trace_add(&walk->trace, LIVE_PSEUDO | LIVE_OMITTED))
        return WALK_TOO_DEEP;
    return WALK_GOES_ON;
}

/*   | return address |
 *   | caller's FP    | <- record */
static enum walk_end leave_record(struct walk *walk, struct rule rule, uintptr_t record)
{
    uintptr_t live = walk->is_guess ? 0 : walk->registers.value[ARCH_SP];
    uintptr_t caller_fp, return_address;

    if (!read_guessed_word(&walk->reader, live, record, &caller_fp) ||
        !read_guessed_word(&walk->reader, live, record + WORD_SIZE, &return_address) ||
        caller_fp == record)
        return WALK_NO_UNWIND_DATA;
    register_set(&walk->registers, ARCH_FP, caller_fp);
    walk->sp_is_vague = !ARCH_CALL_PUSHES;
    return return_to(walk, rule, return_address, record + 2 * WORD_SIZE);
}

enum walk_end step_by_frame_pointer(struct walk *walk, struct rule rule)
{
    const struct registers *registers = &walk->registers;
    uintptr_t fp = registers->value[ARCH_FP], sp = registers->value[ARCH_SP];

    if (!register_is_known(registers, ARCH_FP))
        return WALK_NEEDS_REGISTER;
    /* Go ends a goroutine's chain with a null, under a made-up return into its runtime. */
    if (fp == 0 && walk->is_guess && rule.module != LIVE_NO_MODULE &&
        walk->sure_depth + 1 == walk->trace.depth)
        return WALK_ROOT;
    /* Just below SP lie dead frames. Far below may lie another stack, as in a call from Go to C. */
    if (fp < sp && (sp - fp < LEAST_STACK_DISTANCE || ++walk->stack_switches > MAX_STACK_SWITCHES))
        return WALK_NO_UNWIND_DATA;
    return leave_record(walk, rule, fp);
}

static enum walk_end leave_frameless(struct walk *walk, struct rule rule, size_t pushed_words)
{
    const struct registers *registers = &walk->registers;
    uintptr_t sp = registers->value[ARCH_SP] + pushed_words * WORD_SIZE;
    uintptr_t return_address = registers->value[ARCH_RA];

    if (ARCH_CALL_PUSHES ? !read_stack_word(&walk->reader, sp, &return_address)
                         : !register_is_known(registers, ARCH_RA))
        return WALK_BAD_STACK;
    /* A stub or a `ret` says nothing of which function the caller asked for. */
    rule.kind = RULE_COMPLEX;
    return return_to(walk, rule, return_address, sp + (ARCH_CALL_PUSHES ? WORD_SIZE : 0));
}

__attribute__((noinline)) static enum walk_end leave_signal_frame(struct walk *walk)
{
    const struct registers *registers = &walk->registers;
    size_t size = offsetof(ucontext_t, uc_mcontext) + (ARCH_REGISTERS + 8) * WORD_SIZE;
    uint8_t code[ARCH_SHAPE_SIZE];
    ucontext_t copy;

    /* On AArch64 the kernel puts a frame record above the context, but SP is exact only here. */
    if (walk->sp_is_vague || ++walk->stack_switches > MAX_STACK_SWITCHES ||
        !read_bytes(&walk->reader, code, registers->pc, sizeof code) ||
        !read_bytes(&walk->reader, &copy, arch_signal_context(code, registers->value[ARCH_SP]),
                    size))
        return WALK_BAD_STACK;
    registers_from_context(&walk->registers, &copy);
    reader_enter_stack(&walk->reader, walk->registers.value[ARCH_SP]);
    walk->is_guess = false;
    return WALK_GOES_ON;
}

/* The first frames of a thread are written in assembly, often without unwind data. */
static bool is_entry_frame(const struct walk *walk, const struct module *module)
{
    const struct stack_extent *extent = &walk->reader.stack;
    uintptr_t sp = walk->registers.value[ARCH_SP];

    return module && module->is_runtime && !walk->is_guess && sp < extent->high &&
           sp + ENTRY_FRAMES_SIZE >= extent->entry;
}

/* After a call that never returns, the code is another function's, so other shapes mean nothing. */
static enum code_shape shape_after_call(struct walk *walk, const struct module *module)
{
    bool reads_pc_by_call = WORD_SIZE == 4;

    return reads_pc_by_call && module && shape_at(walk, module, walk->registers.pc) == SHAPE_PC_READ
               ? SHAPE_PC_READ
               : SHAPE_UNKNOWN;
}

enum walk_end step_without_cfi(struct walk *walk, struct rule rule)
{
    const struct module *module = walk_module_of(walk, rule);
    const struct registers *registers = &walk->registers;
    bool was_interrupted = !registers->follows_call;

    if (!was_interrupted && is_entry_frame(walk, module))
        return WALK_ROOT;
    if (!walk->is_guess &&
        is_sigreturn(walk, rule, registers->pc - (was_interrupted ? ARCH_SIGRETURN_SETUP : 0)))
        return leave_signal_frame(walk);

    switch (was_interrupted ? shape_at(walk, module, registers->pc)
                            : shape_after_call(walk, module)) {
    case SHAPE_SIGRETURN:
        return leave_signal_frame(walk);
    case SHAPE_STUB:
        /* In generated code the same jump also serves in the middle of a function. */
        return module ? leave_frameless(walk, rule, 0) : step_by_frame_pointer(walk, rule);
    case SHAPE_NO_FRAME:
    case SHAPE_PC_READ:
        return leave_frameless(walk, rule, 0);
    case SHAPE_BINDING_STUB:
        return leave_frameless(walk, rule, 2);
    case SHAPE_FP_PUSHED:
        return leave_record(walk, rule, registers->value[ARCH_SP]);
    default:
        return step_by_frame_pointer(walk, rule);
    }
}

enum walk_end walk_conclude(struct walk *walk, enum walk_end end)
{
    struct trace *trace = &walk->trace;
    size_t depth = walk->sure_depth;
    uintptr_t target;

    /* Checking generated code costs a system call a frame, so it is left until it matters. */
    for (; depth < trace->depth && depth < TRACE_LEAF_FRAMES; depth++) {
        live_frame frame = trace->frames[depth];

        if (!(frame & LIVE_RETURN_ADDRESS) || live_frame_module(frame) != LIVE_NO_MODULE ||
            call_before(walk, NULL, (uintptr_t)(frame & LIVE_ADDRESS_MASK), &target) == CALL_NONE)
            break;
    }
    trace_rewind(trace, depth);
    return end == WALK_NEEDS_REGISTER ? WALK_NO_UNWIND_DATA : end;
}
