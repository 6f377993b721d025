/* Searches the paths through the code for one that arrives. */
#include "unwind/callees.h"
#include "unwind/follow_steps.h"
#include "unwind/walk_steps.h"

static const uint8_t watched[WATCHED_COUNT] = {ARCH_SP, ARCH_FP, ARCH_RA};

static enum progress jump_indirectly(struct follower *follower, uintptr_t *pc,
                                     const struct instruction *jump)
{
    uintptr_t at = *pc;

    if (!path_catch_up(follower, at))
        return DEAD_END;
    machine_run(&follower->machine, jump);
    *pc = path_resolve_jump(follower);
    if (jump_returns(follower, *pc))
        return arrive(follower, at, jump);
    if (*pc)
        return GOES_ON;
    follower->is_thorough = false;
    return arrive_at_unknown_jump(follower, at);
}

static bool points_fp_at_sp(const struct instruction *instruction)
{
    const struct effect *effect = &instruction->effects[0];

    return instruction->effect_count == 1 && effect->kind == EFFECT_SET &&
           effect->operand == ARCH_FP && effect->base == ARCH_SP && effect->amount == 0;
}

/* Marks a branch or a jump. Two that lie far apart may share a mark, which only loses a path. */
static bool visit(struct follower *follower, uintptr_t pc)
{
    size_t bit = pc / (ARCH_CALL_PUSHES ? 2 : 4) % VISITED_BITS;
    uint64_t *word = &follower->visited[bit / 64], mask = UINT64_C(1) << bit % 64;

    if (!follower->has_visited)
        __builtin_memset(follower->visited, 0, sizeof follower->visited);
    follower->has_visited = true;

    bool is_new = !(*word & mask);
    *word |= mask;
    return is_new;
}

static bool writes_data_to_fp(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->effect_count; i++) {
        const struct effect *effect = &instruction->effects[i];

        if (effect->operand == ARCH_FP && effect->kind != EFFECT_STORE && effect->base != ARCH_SP &&
            (effect->base != ARCH_FP || effect->kind != EFFECT_LOAD))
            return true;
    }
    return instruction->spoiled & REGISTER_BIT(ARCH_FP);
}

static void observe(struct follower *follower, const struct instruction *instruction, uintptr_t pc)
{
    if (follower->pass == PASS_WITHOUT_CALLS && !follower->code.stretch.has_data)
        follower->uses_fp_for_data |= writes_data_to_fp(instruction);
    if (pc != follower->row_end)
        follower->steady = 0;
    follower->row_end = pc + instruction->size;
    for (int i = 0; follower->steady && i < WATCHED_COUNT; i++) {
        if (follower->steady >> i & 1)
            follower->steady_until[i] = pc;
        if (instruction->flow == FLOW_CALL || instruction_changes(instruction, watched[i]))
            follower->steady &= ~(1U << i);
    }
}

static bool never_returns(struct follower *follower, uintptr_t callee)
{
    struct walk *walk = follower->code.walk;

    return callee && follower->code.module &&
           function_never_returns(walk, skip_stubs(walk, callee));
}

/* Goes past the instruction at `*pc`. */
static enum progress advance(struct follower *follower, uintptr_t *pc)
{
    const struct eh_stretch *stretch = &follower->code.stretch;
    struct instruction instruction;
    uintptr_t at = *pc;

    if (at == follower->goal)
        return path_catch_up(follower, at) ? ARRIVED : DEAD_END;
    code_read(&follower->code, at, &instruction);
    /* A tail call. Data for the middle of a function may not allow for the way we came in. */
    if (stretch->has_data && at == stretch->start && at != follower->start && !follower->goal)
        return arrive(follower, at, NULL);
    observe(follower, &instruction, at);
    if (instruction.flow == FLOW_RETURN)
        return arrive(follower, at, &instruction);
    if (points_fp_at_sp(&instruction)) {
        follower->met_prologue = true;
        if (follower->pass == PASS_TO_PROLOGUE)
            return arrive_at_prologue(follower, at);
    }
    if (instruction.flow == FLOW_CALL && crosses_calls(follower) &&
        at + instruction.size != follower->goal && never_returns(follower, instruction.target))
        return DEAD_END;
    if (instruction.flow == FLOW_STOP ||
        (instruction.flow == FLOW_CALL && !crosses_calls(follower)) ||
        (instruction.flow == FLOW_BRANCH && follower->fork_count == MAX_FORKS) ||
        ((instruction.flow == FLOW_BRANCH || instruction.flow == FLOW_JUMP) &&
         !visit(follower, at))) {
        follower->met_call |= instruction.flow == FLOW_CALL;
        follower->is_thorough &= instruction.flow != FLOW_STOP && follower->fork_count < MAX_FORKS;
        return DEAD_END;
    }
    if (instruction.flow == FLOW_JUMP && !instruction.target)
        return jump_indirectly(follower, pc, &instruction);

    *pc = instruction.flow == FLOW_JUMP ? instruction.target : at + instruction.size;
    if (instruction.flow == FLOW_BRANCH) {
        bool jumps = prefers_target(follower, &instruction, at);

        follower->untried[follower->fork_count++] = jumps ? *pc : instruction.target;
        *pc = jumps ? instruction.target : *pc;
    }
    if (follower->is_machine_current)
        path_run(follower, &instruction, at);
    return GOES_ON;
}

/* Depth first. The machine runs along until the first dead end, and then only on demand. */
static bool search(struct follower *follower, enum pass pass, unsigned effort)
{
    uintptr_t pc = follower->row_end = follower->start;

    follower->pass = pass;
    follower->effort_limit = follower->code.walk->effort + effort;
    follower->fork_count = 0;
    follower->has_visited = false;
    follower->is_thorough = true;
    follower->steady = (1U << WATCHED_COUNT) - 1;
    path_restart(follower);
    while (!is_spent(follower)) {
        enum progress progress = advance(follower, &pc);

        if (progress == ARRIVED)
            return true;
        if (progress == GOES_ON)
            continue;
        while (follower->fork_count > 0 && !follower->untried[follower->fork_count - 1])
            follower->fork_count--;
        if (follower->fork_count == 0)
            return false;
        pc = follower->untried[follower->fork_count - 1];
        follower->untried[follower->fork_count - 1] = 0;
        follower->is_machine_current = false;
        follower->steady = 0;
    }
    follower->is_thorough = false;
    return false;
}

void follower_begin(struct follower *follower, struct walk *walk, const struct module *running,
                    uintptr_t running_page)
{
    code_reader_begin(&follower->code, walk, running, running_page);
    follower->needs_register = follower->uses_fp_for_data = follower->depends_on_data = false;
    follower->met_call = follower->met_prologue = false;
}

bool follow_to_return(struct follower *follower, unsigned effort)
{
    struct walk *walk = follower->code.walk;
    const struct registers *registers = &walk->registers;
    uintptr_t callee = 0;

    follower->start = registers->pc;
    follower->goal = 0;
    follower->starts_after_call = registers->follows_call;
    if (registers->follows_call && follower->code.running &&
        call_before(walk, follower->code.running, registers->pc, &callee) == CALL_DIRECT &&
        function_never_returns(walk, skip_stubs(walk, callee)))
        return false;
    return search(follower, PASS_WITHOUT_CALLS, effort / 4) ||
           (follower->met_call && search(follower, PASS_ACROSS_CALLS, effort / 2)) ||
           (follower->met_prologue && !registers->follows_call &&
            search(follower, PASS_TO_PROLOGUE, effort / 4));
}

bool follow_from_entry(struct follower *follower, uintptr_t entry, uintptr_t goal, unsigned effort)
{
    follower->start = entry;
    follower->goal = goal;
    follower->starts_after_call = false;
    return search(follower, PASS_ACROSS_CALLS, effort);
}
