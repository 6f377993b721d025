/* Judges whether a path ends in a true return from the frame that it began in. */
#include "unwind/blanket_data.h"
#include "unwind/follow_steps.h"
#include "unwind/walk_steps.h"

enum belief { REFUTED, DOUBTED, BELIEVED };

/* After a call that never returns mostly comes another function, whose return takes the word at the
 * SP of that call. A true return takes a higher one, unless the call was made with no frame at all.
 * Only hand-written code does that, and it shows in the alignment, or else in a callee that
 * returns. */
static enum belief judge_slot(struct follower *follower, const struct formula *slot)
{
    struct walk *walk = follower->code.walk;
    const struct formula *target = &follower->machine.operands[OPERAND_TARGET];
    bool is_plain = formula_is_sum(slot, ARCH_SP);
    uintptr_t address, callee = 0;

    if (!ARCH_CALL_PUSHES || !formula_is_known(slot))
        return BELIEVED;
    /* Code that keeps its return address elsewhere pushes it just before it returns. */
    if (!target->steps[0] || (is_plain && target->first != slot->first))
        return is_plain && slot->first + WORD_SIZE < follower->call_sp.highest ? REFUTED : BELIEVED;
    if (is_plain && slot->first < follower->call_sp.highest)
        return REFUTED;
    if (is_plain ? slot->first > follower->call_sp.highest
                 : !formulas_are_equal(slot, &follower->call_sp.last))
        return BELIEVED;
    if (WORD_SIZE == 8 && !walk->sp_is_vague &&
        formula_evaluate(walk, slot, &address) == WALK_GOES_ON && address % CALL_ALIGNMENT != 0)
        return BELIEVED;
    if (!follower->starts_after_call || !formula_is_unchanged(slot, ARCH_SP))
        return DOUBTED;
    return call_before(walk, follower->code.running, follower->start, &callee) == CALL_DIRECT &&
                   surely_returns(follower, callee)
               ? DOUBTED
               : REFUTED;
}

static bool returns_by_record(const struct machine *machine)
{
    const struct formula *target = &machine->operands[OPERAND_TARGET];
    const struct formula *fp = &machine->operands[ARCH_FP];

    return formula_is_word(target, ARCH_FP) && target->first == WORD_SIZE &&
           formula_is_word(fp, ARCH_FP) && fp->first == 0;
}

/* Leaves the function at `pc`: by that instruction, or without one by the unwind data there. */
static bool leave(struct follower *follower, uintptr_t pc, const struct instruction *instruction)
{
    struct cfi_frame frame;

    follower->is_machine_current = false;
    follower->pops_arguments = instruction && instruction->popped_arguments;
    follower->left_by_data = !instruction && pc != follower->code.stretch.start;
    if (instruction) {
        machine_run(&follower->machine, instruction);
        return true;
    }
    /* Data that says nothing at all is right only at the function's entry. */
    return cfi_find(&follower->code.module->image.tables, pc, &frame) &&
           !(follower->left_by_data && is_blanket(&frame) && is_as_at_entry(&frame.row)) &&
           machine_return_by(&follower->machine, &frame.row);
}

/* Only the stack is sure to keep a return address until it is used. */
static bool knows_way_back(const struct machine *machine)
{
    const struct formula *target = &machine->operands[OPERAND_TARGET];
    const struct formula *sp = &machine->operands[ARCH_SP];

    if (!formula_is_known(sp))
        return returns_by_record(machine);
    return formula_is_known(target) && !formula_is_sum(target, OPERAND_ZERO) &&
           (!target->steps[0] || target->base == sp->base || target->base == ARCH_SP ||
            target->base == ARCH_FP);
}

enum progress arrive(struct follower *follower, uintptr_t pc, const struct instruction *instruction)
{
    const struct formula *operands = follower->machine.operands;

    if (follower->goal || !path_catch_up(follower, pc) || !leave(follower, pc, instruction) ||
        !knows_way_back(&follower->machine))
        return DEAD_END;

    struct formula slot = formula_plus(operands[ARCH_SP], -WORD_SIZE);
    enum belief belief = judge_slot(follower, &slot);
    return belief == BELIEVED || (belief == DOUBTED && path_replay(follower, pc, &slot) &&
                                  leave(follower, pc, instruction))
               ? ARRIVED
               : DEAD_END;
}

bool jump_returns(struct follower *follower, uintptr_t destination)
{
    const struct formula *target = &follower->machine.operands[OPERAND_TARGET];
    const struct formula *sp = &follower->machine.operands[ARCH_SP];
    uintptr_t unused;

    if (returns_by_record(&follower->machine) || formula_is_unchanged(target, ARCH_RA) ||
        (ARCH_CALL_PUSHES && formula_is_word(target, ARCH_SP) && formula_is_sum(sp, ARCH_SP) &&
         target->first >= 0 && target->first + WORD_SIZE == sp->first))
        return true;
    return destination && !follower->code.module && !target->steps[0] &&
           call_before(follower->code.walk, NULL, destination, &unused) != CALL_NONE;
}

enum progress arrive_at_unknown_jump(struct follower *follower, uintptr_t pc)
{
    /* A PLT stub whose table cannot be read, as in a walk of a copied stack, is a tail call. */
    if (ARCH_CALL_PUSHES && follower->code.module && !follower->code.stretch.has_data &&
        formula_is_word(&follower->machine.operands[OPERAND_TARGET], OPERAND_ZERO)) {
        struct instruction tail_call;

        instruction_begin(&tail_call);
        instruction_add(&tail_call, EFFECT_LOAD, OPERAND_TARGET, ARCH_SP, 0);
        instruction_add(&tail_call, EFFECT_SET, ARCH_SP, ARCH_SP, WORD_SIZE);
        return arrive(follower, pc, &tail_call);
    }
    /* An interpreter's dispatch, or a switch: the frame is whole, as unwind data describes it. */
    return follower->code.stretch.has_data ? arrive(follower, pc, NULL) : DEAD_END;
}

enum progress arrive_at_prologue(struct follower *follower, uintptr_t pc)
{
    const struct formula *operands = follower->machine.operands;
    struct instruction undo;

    instruction_begin(&undo);
    instruction_add(&undo, EFFECT_LOAD, ARCH_FP, ARCH_SP, 0);
    instruction_add(&undo, EFFECT_LOAD, OPERAND_TARGET, ARCH_SP, WORD_SIZE);
    instruction_add(&undo, EFFECT_SET, ARCH_SP, ARCH_SP, (intptr_t)2 * WORD_SIZE);
    undo.popped_arguments = !ARCH_CALL_PUSHES; /* there the record need not end its frame */
    return arrive(follower, pc, &undo) == ARRIVED &&
                   formula_is_unchanged(&operands[ARCH_FP], ARCH_FP) &&
                   formula_is_sum(&operands[ARCH_SP], ARCH_SP)
               ? ARRIVED
               : DEAD_END;
}
