/* Runs the symbolic machine along the path that the search has taken. */
#include "unwind/follow_steps.h"
#include "unwind/walk_steps.h"

enum {
    LONGEST_STACK_LOOP = 64,
    LONGEST_PROOF = 512,
};

enum walk_end formula_evaluate(struct walk *walk, const struct formula *formula, uintptr_t *value)
{
    const struct registers *registers = &walk->registers;
    uintptr_t live = walk->is_guess ? 0 : registers->value[ARCH_SP];

    if (!formula_is_known(formula))
        return WALK_NO_UNWIND_DATA;
    if (formula->base != OPERAND_ZERO && !register_is_known(registers, formula->base))
        return WALK_NEEDS_REGISTER;
    *value = (formula->base == OPERAND_ZERO ? 0 : registers->value[formula->base]) +
             (uintptr_t)formula->first;
    for (int i = 0; i < FORMULA_STEPS && formula->steps[i]; i++) {
        if (formula->steps[i] != STEP_LOAD)
            *value &= UINTPTR_MAX << formula->steps[i];
        else if (!walk_read_word(walk, live, *value, value))
            return WALK_NO_UNWIND_DATA;
        *value += (uintptr_t)(intptr_t)formula->added[i];
    }
    return WALK_GOES_ON;
}

/* Adds up how far a row of instructions moves SP. `last` receives the one that ends it. */
static intptr_t sp_moved_between(struct follower *follower, uintptr_t start, uintptr_t end,
                                 struct instruction *last)
{
    intptr_t moved = 0;

    instruction_begin(last);
    for (uintptr_t at = start; at < end && last->flow <= FLOW_BRANCH; at += last->size) {
        code_read(&follower->code, at, last);
        for (unsigned i = 0; i < last->effect_count; i++) {
            const struct effect *effect = &last->effects[i];

            if (effect->operand == ARCH_SP && effect->base == ARCH_SP && effect->kind == EFFECT_SET)
                moved += effect->amount;
        }
    }
    return moved;
}

/* A loop that moves SP, as one that probes a large frame does, leaves it at an unknown place. Its
 * test is a branch back at its end, or one that leads past a jump back. */
static bool tests_stack_loop(struct follower *follower, const struct instruction *branch,
                             uintptr_t pc)
{
    struct instruction last;

    if (pc - branch->target <= LONGEST_STACK_LOOP)
        return sp_moved_between(follower, branch->target, pc, &last) && last.flow <= FLOW_BRANCH;
    if (branch->target - pc > LONGEST_STACK_LOOP)
        return false;

    intptr_t moved = sp_moved_between(follower, pc + branch->size, branch->target, &last);
    if (last.flow != FLOW_JUMP || pc - last.target > LONGEST_STACK_LOOP)
        return false;
    return moved + sp_moved_between(follower, last.target, pc, &last) != 0;
}

static void note_call(struct follower *follower)
{
    const struct formula *sp = &follower->machine.operands[ARCH_SP];

    if (formula_is_sum(sp, ARCH_SP) && sp->first > follower->call_sp.highest)
        follower->call_sp.highest = sp->first;
    follower->call_sp.last = *sp;
    follower->crosses_call = true;
}

void path_run(struct follower *follower, const struct instruction *instruction, uintptr_t pc)
{
    if (instruction->flow == FLOW_CALL)
        note_call(follower);
    machine_run(&follower->machine, instruction);
    if (instruction->flow == FLOW_BRANCH && tests_stack_loop(follower, instruction, pc))
        follower->machine.operands[ARCH_SP] = follower->machine.operands[OPERAND_UNKNOWN];
}

void path_restart(struct follower *follower)
{
    machine_reset(&follower->machine);
    follower->is_machine_current = true;
    follower->depends_on_data = follower->crosses_call = false;
    follower->call_sp.highest = INTPTR_MIN;
    follower->call_sp.last = follower->machine.operands[OPERAND_UNKNOWN];
    if (follower->starts_after_call) {
        struct instruction call;

        instruction_begin(&call);
        instruction_transfer(&call, FLOW_CALL, 0);
        path_run(follower, &call, 0);
    }
}

uintptr_t path_resolve_jump(struct follower *follower)
{
    const struct formula *target = &follower->machine.operands[OPERAND_TARGET];
    bool is_fixed = target->base == OPERAND_ZERO && !target->steps[1];
    uintptr_t address;

    /* At a function's entry the registers held other things than they do now. */
    if (!is_fixed && (follower->goal || (target->steps[0] && follower->machine.has_lost_store)))
        return 0;

    enum walk_end end = formula_evaluate(follower->code.walk, target, &address);
    follower->needs_register |= end == WALK_NEEDS_REGISTER;
    follower->depends_on_data |= !is_fixed && end == WALK_GOES_ON;
    return end == WALK_GOES_ON && may_be_code(address) ? arch_code_address(address) : 0;
}

bool surely_returns(struct follower *follower, uintptr_t function)
{
    struct instruction instruction;

    for (int count = 0; function && count < LONGEST_PROOF && !is_spent(follower); count++) {
        code_read(&follower->code, function, &instruction);
        if (instruction.flow > FLOW_JUMP)
            return instruction.flow == FLOW_RETURN;
        function = instruction.flow == FLOW_JUMP ? instruction.target : function + instruction.size;
    }
    return false;
}

bool path_replay(struct follower *follower, uintptr_t end, const struct formula *doubted_sp)
{
    struct instruction instruction;
    uintptr_t pc = follower->start;
    unsigned fork = 0;

    path_restart(follower);
    while (pc && (pc != end || fork < follower->fork_count) && !is_spent(follower)) {
        code_read(&follower->code, pc, &instruction);
        if (instruction.flow >= FLOW_RETURN ||
            (instruction.flow == FLOW_BRANCH && fork == follower->fork_count))
            return false; /* the code has changed meanwhile */
        if (instruction.flow == FLOW_CALL && doubted_sp &&
            formulas_are_equal(doubted_sp, &follower->machine.operands[ARCH_SP]) &&
            !surely_returns(follower, instruction.target))
            return false;

        bool branches = instruction.flow == FLOW_BRANCH &&
                        prefers_target(follower, &instruction, pc) == !!follower->untried[fork++];
        path_run(follower, &instruction, pc);
        if (instruction.flow == FLOW_JUMP)
            pc = instruction.target ? instruction.target : path_resolve_jump(follower);
        else
            pc = branches ? instruction.target : pc + instruction.size;
    }
    return pc == end && fork == follower->fork_count;
}

bool path_catch_up(struct follower *follower, uintptr_t pc)
{
    return follower->is_machine_current || path_replay(follower, pc, NULL);
}
