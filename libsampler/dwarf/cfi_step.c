#include "dwarf/cfi_step.h"

#include "dwarf/cfi.h"

struct step {
    const struct eh_tables *tables;
    const struct registers *callee;
    struct memory_reader *reader;
    struct cfi_frame frame;
    uintptr_t cfa;
};

static enum outcome evaluate(const struct step *step, int32_t offset, uintptr_t *value)
{
    struct cursor frames = {step->tables->frames, step->tables->frames_end, false};

    cursor_take(&frames, (uint32_t)offset);
    uint64_t size = cursor_uleb(&frames);
    return expression_evaluate(cursor_take(&frames, size), step->callee, step->reader, value);
}

static enum outcome from_register(const struct step *step, uint32_t number, uintptr_t *value)
{
    if (!register_is_known(step->callee, number))
        return OUTCOME_NEEDS_REGISTER;
    *value = step->callee->value[number];
    return OUTCOME_DONE;
}

static enum outcome find_cfa(struct step *step)
{
    step->cfa = 0;
    if (step->frame.row.cfa_register == CFI_CFA_BY_EXPRESSION)
        return evaluate(step, step->frame.row.cfa_offset, &step->cfa);

    enum outcome outcome = from_register(step, step->frame.row.cfa_register, &step->cfa);
    step->cfa += (uintptr_t)(intptr_t)step->frame.row.cfa_offset;
    return outcome;
}

static enum outcome recover(const struct step *step, unsigned number, uintptr_t *value)
{
    enum cfi_how how = step->frame.row.how[number];
    int32_t operand = step->frame.row.value[number];
    enum outcome outcome = OUTCOME_DONE;

    *value = step->cfa;
    switch (how) {
    case CFI_UNCHANGED:
        return number == ARCH_SP ? OUTCOME_DONE : from_register(step, number, value);
    case CFI_IN_REGISTER:
        return from_register(step, (uint32_t)operand, value);
    case CFI_AT_OFFSET:
    case CFI_IS_OFFSET:
        *value += (uintptr_t)(intptr_t)operand;
        break;
    case CFI_AT_EXPRESSION:
    case CFI_IS_EXPRESSION:
        outcome = evaluate(step, operand, value);
        break;
    default:
        return OUTCOME_BAD_DATA;
    }
    if (outcome != OUTCOME_DONE || how == CFI_IS_OFFSET || how == CFI_IS_EXPRESSION)
        return outcome;
    return read_stack_word(step->reader, *value, value) ? OUTCOME_DONE : OUTCOME_BAD_STACK;
}

enum outcome cfi_step(const struct eh_tables *tables, struct registers *registers,
                      struct memory_reader *reader)
{
    struct step step = {.tables = tables, .callee = registers, .reader = reader};
    struct registers caller = {0};
    uintptr_t pc = registers->pc - registers->follows_call;

    if (!cfi_find(tables, pc, &step.frame))
        return OUTCOME_BAD_DATA;
    if (step.frame.row.how[ARCH_RA] == CFI_UNDEFINED) {
        registers->pc = 0;
        return OUTCOME_DONE;
    }
    /* Only a function that has made no call can still have its return address where it got it. */
    if (step.frame.row.how[ARCH_RA] == CFI_UNCHANGED &&
        (ARCH_CALL_PUSHES || registers->follows_call))
        return OUTCOME_BAD_DATA;

    enum outcome outcome = find_cfa(&step);
    if (outcome != OUTCOME_DONE)
        return outcome;
    for (unsigned number = 0; number < ARCH_REGISTERS; number++) {
        uintptr_t value;

        outcome = recover(&step, number, &value);
        if (outcome == OUTCOME_DONE)
            register_set(&caller, number, value);
        else if (number == ARCH_RA || number == ARCH_SP)
            return outcome;
    }
    caller.pc = arch_code_address(caller.value[ARCH_RA]);
    caller.follows_call = !step.frame.fde.is_signal_frame;
    *registers = caller;
    return OUTCOME_DONE;
}
