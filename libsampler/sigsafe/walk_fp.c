/* The walker for programs built with frame pointers. */
#include "sigsafe/walk_steps.h"

/* The C library may have no frame pointers, and its start-up frames lie under every stack. */
static enum walk_end finish_in_runtime(struct walk *walk)
{
    enum { MAX_START_FRAMES = 4 };
    size_t depth = walk->trace.depth, limit = walk->trace.limit;

    if (depth + MAX_START_FRAMES < limit)
        walk->trace.limit = depth + MAX_START_FRAMES;

    struct walk trial = *walk;
    walk->trace.limit = limit;
    if (walk_on(&trial) != WALK_ROOT)
        return WALK_GOES_ON;
    walk->trace.depth = trial.trace.depth;
    return WALK_ROOT;
}

static enum walk_end visit(struct walk *walk)
{
    const struct registers *registers = &walk->registers;

    if (!may_be_code(registers->pc))
        return WALK_NO_UNWIND_DATA;

    uintptr_t address = registers->pc - registers->follows_call;
    const struct module *module = module_at(address);
    /* Any kind but RULE_NONE: this walker knows nothing of which functions have unwind data. */
    struct rule rule = {.kind = RULE_FROM_FP, .module = module ? module->id : LIVE_NO_MODULE};

    if (address >= program_layout.own_start && address < program_layout.own_end)
        rule.flags = RULE_HIDDEN;
    if (module && module->is_runtime && registers->follows_call && !walk->is_guess &&
        finish_in_runtime(walk) == WALK_ROOT)
        return WALK_ROOT;

    enum walk_end end = walk_add_frame(walk, rule);
    return end == WALK_GOES_ON ? step_by_frame_pointer(walk, rule) : end;
}

enum walk_end walk_by_frame_pointers(struct walk *walk, const ucontext_t *context)
{
    enum walk_end end = WALK_GOES_ON;

    registers_from_context(&walk->registers, context);
    walk_restart(walk, false);
    while (end == WALK_GOES_ON)
        end = visit(walk);
    return end == WALK_ROOT ? end : walk_conclude(walk, end);
}
