#include "dwarf/expression.h"

enum {
    DW_OP_deref = 0x06,
    DW_OP_const1u = 0x08,
    DW_OP_const1s,
    DW_OP_const2u,
    DW_OP_const2s,
    DW_OP_const4u,
    DW_OP_const4s,
    DW_OP_const8u,
    DW_OP_const8s,
    DW_OP_constu,
    DW_OP_consts,
    DW_OP_dup,
    DW_OP_drop,
    DW_OP_over,
    DW_OP_swap = 0x16,
    DW_OP_and = 0x1a,
    DW_OP_minus = 0x1c,
    DW_OP_mul = 0x1e,
    DW_OP_neg,
    DW_OP_not,
    DW_OP_or,
    DW_OP_plus,
    DW_OP_plus_uconst,
    DW_OP_shl,
    DW_OP_shr,
    DW_OP_xor = 0x27,
    DW_OP_eq = 0x29,
    DW_OP_ge,
    DW_OP_gt,
    DW_OP_le,
    DW_OP_lt,
    DW_OP_ne,
    DW_OP_lit0 = 0x30,
    DW_OP_lit31 = 0x4f,
    DW_OP_breg0 = 0x70,
    DW_OP_breg31 = 0x8f,
    DW_OP_bregx = 0x92,
    DW_OP_nop = 0x96,
};

enum { MAX_OPERANDS = 16, WORD_BITS = 8 * sizeof(uintptr_t) };

struct evaluation {
    struct cursor code;
    size_t depth;
    uintptr_t operands[MAX_OPERANDS];
};

static void push(struct evaluation *evaluation, uint64_t value)
{
    if (evaluation->depth < MAX_OPERANDS)
        evaluation->operands[evaluation->depth++] = (uintptr_t)value;
    else
        cursor_fail(&evaluation->code);
}

static uintptr_t pop(struct evaluation *evaluation)
{
    if (evaluation->depth > 0)
        return evaluation->operands[--evaluation->depth];
    cursor_fail(&evaluation->code);
    return 0;
}

static uint64_t read_constant(struct cursor *code, uint8_t opcode)
{
    switch (opcode) {
    case DW_OP_const1u:
        return cursor_fixed(code, 1);
    case DW_OP_const1s:
        return (uint64_t)(int8_t)cursor_fixed(code, 1);
    case DW_OP_const2u:
        return cursor_fixed(code, 2);
    case DW_OP_const2s:
        return (uint64_t)(int16_t)cursor_fixed(code, 2);
    case DW_OP_const4u:
        return cursor_fixed(code, 4);
    case DW_OP_const4s:
        return (uint64_t)(int32_t)cursor_fixed(code, 4);
    case DW_OP_const8u:
    case DW_OP_const8s:
        return cursor_fixed(code, 8);
    default:
        return cursor_leb(code, opcode == DW_OP_consts);
    }
}

static uintptr_t combine(struct evaluation *evaluation, uint8_t opcode)
{
    uintptr_t right = pop(evaluation), left = pop(evaluation);

    switch (opcode) {
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_shl:
        return right < WORD_BITS ? left << right : 0;
    case DW_OP_shr:
        return right < WORD_BITS ? left >> right : 0;
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_ge:
        return (intptr_t)left >= (intptr_t)right;
    case DW_OP_gt:
        return (intptr_t)left > (intptr_t)right;
    case DW_OP_le:
        return (intptr_t)left <= (intptr_t)right;
    case DW_OP_lt:
        return (intptr_t)left < (intptr_t)right;
    case DW_OP_over:
        push(evaluation, left);
        /* fall through */
    case DW_OP_swap:
        push(evaluation, right);
        return left;
    default:
        /* Branches are among these: no compiler puts them in unwind data, and they could loop. */
        cursor_fail(&evaluation->code);
        return 0;
    }
}

static void compute(struct evaluation *evaluation, uint8_t opcode)
{
    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) {
        push(evaluation, opcode - DW_OP_lit0);
    } else if (opcode >= DW_OP_const1u && opcode <= DW_OP_consts) {
        push(evaluation, read_constant(&evaluation->code, opcode));
    } else if (opcode == DW_OP_plus_uconst) {
        uint64_t addend = cursor_uleb(&evaluation->code);

        push(evaluation, pop(evaluation) + addend);
    } else if (opcode == DW_OP_dup) {
        uintptr_t top = pop(evaluation);

        push(evaluation, top);
        push(evaluation, top);
    } else if (opcode == DW_OP_neg || opcode == DW_OP_not) {
        push(evaluation, ~pop(evaluation) + (opcode == DW_OP_neg));
    } else if (opcode == DW_OP_drop) {
        pop(evaluation);
    } else if (opcode != DW_OP_nop) {
        push(evaluation, combine(evaluation, opcode));
    }
}

enum outcome expression_evaluate(struct cursor code, const struct registers *registers,
                                 struct memory_reader *reader, uintptr_t *value)
{
    struct evaluation evaluation = {.code = code, .depth = 1, .operands = {*value}};

    while (cursor_left(&evaluation.code)) {
        uint8_t opcode = cursor_byte(&evaluation.code);

        if ((opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31) || opcode == DW_OP_bregx) {
            uint64_t number = opcode == DW_OP_bregx ? cursor_uleb(&evaluation.code)
                                                    : (uint64_t)opcode - DW_OP_breg0;

            if (!register_is_known(registers, number))
                return OUTCOME_NEEDS_REGISTER;
            push(&evaluation, registers->value[number] + cursor_sleb(&evaluation.code));
        } else if (opcode == DW_OP_deref) {
            uintptr_t word;

            if (!read_stack_word(reader, pop(&evaluation), &word))
                return OUTCOME_BAD_STACK;
            push(&evaluation, word);
        } else {
            compute(&evaluation, opcode);
        }
    }
    *value = pop(&evaluation);
    return evaluation.code.failed ? OUTCOME_BAD_DATA : OUTCOME_DONE;
}
