/* The walker for programs built with frame pointers. */
#include "unwind/walk_steps.h"

/* The frame that was last left, and how many had been recorded before it. */
struct callee {
    uintptr_t pc;
    uintptr_t fp;
    size_t depth;
    bool follows_call;
};

static bool reaches_root(struct walk *walk, struct walk *trial)
{
    enum { MAX_START_FRAMES = 5 };

    if (trial->trace.depth + MAX_START_FRAMES < trial->trace.limit)
        trial->trace.limit = trial->trace.depth + MAX_START_FRAMES;

    enum walk_end end = walk_on(trial);
    walk->hold = trial->hold; /* the trial is thrown away, but its hold must be released */
    return end == WALK_ROOT;
}

/* The C library may have no frame pointers, and its start-up frames lie under every stack. */
static enum walk_end finish_in_runtime(struct walk *walk, const struct callee *callee)
{
    struct walk trial = *walk;

    if (!reaches_root(walk, &trial)) {
        /* A function that realigns the stack, as main does on i386, has only a copy of its frame
         * record, which says nothing of its caller's SP. */
        if (rule_find(walk->code, callee->pc - callee->follows_call, false, &walk->checked_module)
                .kind != RULE_COMPLEX)
            return WALK_GOES_ON;
        trial = *walk;
        trial.trace.depth = callee->depth;
        trial.registers.pc = callee->pc;
        trial.registers.follows_call = callee->follows_call;
        register_set(&trial.registers, ARCH_FP, callee->fp);
        register_set(&trial.registers, ARCH_SP, callee->fp);
        if (!reaches_root(walk, &trial))
            return WALK_GOES_ON;
    }
    walk->trace.depth = trial.trace.depth;
    return WALK_ROOT;
}

static enum walk_end visit(struct walk *walk, struct callee *callee)
{
    const struct registers *registers = &walk->registers;

    if (!may_be_code(registers->pc))
        return WALK_NO_UNWIND_DATA;

    uintptr_t address = registers->pc - registers->follows_call;
    const struct module *module = module_at(walk->code.modules, address);
    struct rule rule = {.module = module ? module->id : LIVE_NO_MODULE};

    if (is_profiler_code(walk->code.modules, address))
        rule.flags = RULE_HIDDEN;
    if (module && module->is_runtime && registers->follows_call && !walk->is_guess &&
        finish_in_runtime(walk, callee) == WALK_ROOT)
        return WALK_ROOT;
    *callee = (struct callee){registers->pc, registers->value[ARCH_FP], walk->trace.depth,
                              registers->follows_call};

    enum walk_end end = walk_add_frame(walk, rule);
    return end == WALK_GOES_ON ? step_by_frame_pointer(walk, rule) : end;
}

enum walk_end walk_by_frame_pointers(struct walk *walk, const ucontext_t *context)
{
    enum walk_end end = WALK_GOES_ON;
    struct callee callee = {0};

    registers_from_context(&walk->registers, context);
    walk_restart(walk, false);
    while (end == WALK_GOES_ON)
        end = visit(walk, &callee);
    walk->can_follow = false; /* whoever chose this walker wants no more than it gives */
    return walk_finish(walk, end);
}
