/* What one instruction does to the flow of control, the general registers and the stack. */
#ifndef SAMPLER_BASE_ARCH_INSTRUCTION_H
#define SAMPLER_BASE_ARCH_INSTRUCTION_H

#include "base/arch/arch.h"

/* Operands are registers, by their DWARF numbers, or one of these. */
enum {
    OPERAND_TARGET = ARCH_REGISTERS, /* where an indirect jump or a return goes */
    OPERAND_ZERO,                    /* the base of a constant or of an absolute address */
    OPERAND_UNKNOWN,
    OPERAND_COUNT,
};

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_STOP, /* a trap, data, or an instruction that is not understood */
};

enum effect_kind {
    EFFECT_SET,      /* operand = base + amount */
    EFFECT_LOAD,     /* operand = the word at base + amount */
    EFFECT_STORE,    /* the word at base + amount = operand */
    EFFECT_ALIGN,    /* operand = base, with its lowest `amount` bits cleared */
    EFFECT_ADD,      /* operand = base + the register numbered `amount` */
    EFFECT_SUBTRACT, /* operand = base - the register numbered `amount` */
};

struct effect {
    uint8_t kind;
    uint8_t operand;
    uint8_t base;
    intptr_t amount;
};

/* A call's effects are those that remain when it has returned. */
struct instruction {
    uint8_t size;
    uint8_t flow;
    uint8_t effect_count;
    bool may_store;        /* in a way that no effect describes */
    bool popped_arguments; /* a return takes more from the stack than its effects say */
    uint32_t spoiled;      /* the registers that change, after the effects, in any other way */
    uintptr_t target;      /* of a direct branch, jump or call; otherwise 0 */
    struct effect effects[4];
};

enum { ARCH_DECODE_SIZE = 32 };

/* May look at ARCH_DECODE_SIZE bytes, but depends only on those of the instruction. */
__attribute__((visibility("hidden"))) void arch_decode(const uint8_t *code, uintptr_t pc,
                                                       struct instruction *instruction);

static inline void instruction_begin(struct instruction *instruction)
{
    instruction->flow = FLOW_NEXT;
    instruction->effect_count = 0;
    instruction->may_store = instruction->popped_arguments = false;
    instruction->spoiled = 0;
    instruction->target = 0;
}

static inline void instruction_add(struct instruction *instruction, enum effect_kind kind,
                                   unsigned operand, unsigned base, intptr_t amount)
{
    instruction->effects[instruction->effect_count++] =
        (struct effect){(uint8_t)kind, (uint8_t)operand, (uint8_t)base, amount};
}

/* `target` is 0 if the transfer is indirect. */
static inline void instruction_transfer(struct instruction *instruction, enum flow flow,
                                        uintptr_t target)
{
    instruction->flow = (uint8_t)flow;
    instruction->target = target;
    if (flow == FLOW_CALL) {
        instruction->spoiled = ARCH_CALL_RESULTS;
        instruction->may_store = true;
    }
}

static inline bool instruction_changes(const struct instruction *instruction, unsigned number)
{
    for (unsigned i = 0; i < instruction->effect_count; i++) {
        if (instruction->effects[i].operand == number &&
            instruction->effects[i].kind != EFFECT_STORE)
            return true;
    }
    return instruction->spoiled >> number & 1;
}

#endif
