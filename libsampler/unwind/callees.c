#include "unwind/callees.h"

#include "unwind/claims.h"
#include "unwind/code_reader.h"
#include "unwind/walk_steps.h"

enum {
    LONGEST_STUB = 6,             /* instructions */
    LONGEST_FUNCTION = 64 * 1024, /* as a rule */
    LONGEST_SEARCHED = 16 * 1024,
};

/* Follows the constants with which a stub finds its pointer. 0 stands for any other value. */
static void track_constants(struct walk *walk, const struct instruction *instruction,
                            uintptr_t values[OPERAND_COUNT])
{
    for (unsigned i = 0; i < instruction->effect_count; i++) {
        const struct effect *effect = &instruction->effects[i];
        uintptr_t value = values[effect->base] + (uintptr_t)effect->amount;
        bool is_known = effect->base == OPERAND_ZERO || values[effect->base];

        if (effect->kind == EFFECT_LOAD)
            is_known = is_known && walk_read_word(walk, 0, value, &value);
        if (effect->kind != EFFECT_STORE)
            values[effect->operand] = is_known && effect->kind <= EFFECT_LOAD ? value : 0;
    }
    for (uint32_t bits = instruction->spoiled; bits; bits &= bits - 1)
        values[__builtin_ctz(bits)] = 0;
}

/* Reads as far as the first jump, unless more than `*budget` instructions or a frame come first.
 * Tracks `values` on the way, if given. */
static bool reach_jump(struct walk *walk, uintptr_t pc, int *budget, uintptr_t *values,
                       struct instruction *last)
{
    struct code_reader code;

    code_reader_begin(&code, walk, NULL, 0);
    for (; (*budget)-- > 0; pc += last->size) {
        code_read(&code, pc, last);
        if ((last->flow != FLOW_NEXT && last->flow != FLOW_JUMP) ||
            instruction_changes(last, ARCH_SP))
            break;
        if (values)
            track_constants(walk, last, values);
        if (last->flow == FLOW_JUMP)
            return true;
    }
    return false;
}

bool is_stub(struct walk *walk, uintptr_t entry)
{
    struct instruction jump;

    return reach_jump(walk, entry, &(int){LONGEST_STUB}, NULL, &jump);
}

uintptr_t skip_stubs(struct walk *walk, uintptr_t entry)
{
    uintptr_t values[OPERAND_COUNT] = {0};
    struct instruction jump;

    for (int budget = 2 * LONGEST_STUB; entry && reach_jump(walk, entry, &budget, values, &jump);)
        entry = jump.target ? jump.target : arch_code_address(values[OPERAND_TARGET]);
    return entry;
}

bool may_lead_to(struct walk *walk, uintptr_t entry, uintptr_t pc)
{
    /* In assembly an entry may lie after the code that it shares with others. */
    return pc - entry < LONGEST_FUNCTION || entry - pc < LONGEST_FUNCTION / 4 ||
           is_stub(walk, entry);
}

static bool jumps_away(const struct instruction *instruction, const struct claim *function)
{
    return (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH) &&
           instruction->target - function->start >= function->size;
}

static bool has_no_frame_at(struct walk *walk, uintptr_t pc)
{
    struct rule rule = rule_find(walk->code, pc, false, &walk->checked_module);

    return rule.kind == RULE_FROM_SP && rule.cfa_words == ARCH_CALL_PUSHES;
}

static bool grows_frame(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->effect_count; i++) {
        if (instruction->effects[i].operand == ARCH_SP &&
            instruction->effects[i].kind == EFFECT_SUBTRACT)
            return true;
    }
    return instruction->spoiled & REGISTER_BIT(ARCH_SP);
}

struct callee_claim {
    struct claim claim;
    struct code_reader code;
};

static enum verdict judge_callee(struct claim *claim, uintptr_t pc, struct instruction *instruction)
{
    struct code_reader *code = &((struct callee_claim *)claim)->code;
    bool holds;

    code_read(code, pc, instruction);
    if (!instruction->size)
        holds = false;
    else if (jumps_away(instruction, claim))
        holds = claim->kind == CLAIM_REGULAR && !has_no_frame_at(code->walk, pc);
    else if (claim->kind == CLAIM_REGULAR)
        holds = !grows_frame(instruction);
    else
        holds = instruction->flow != FLOW_RETURN;
    return holds ? VERDICT_NONE : VERDICT_FALSE;
}

static bool holds_throughout(struct walk *walk, uintptr_t entry, enum claim_kind kind)
{
    struct instruction first;
    struct callee_claim callee;
    const struct eh_stretch *function = &callee.code.stretch;

    code_reader_begin(&callee.code, walk, NULL, 0);
    code_read(&callee.code, entry, &first);
    callee.claim =
        (struct claim){kind, callee.code.module, function->start, function->size, judge_callee};
    return function->has_data && function->size <= LONGEST_SEARCHED &&
           kept_claim_holds(&walk->code.rules->verdicts, &callee.claim);
}

bool function_is_regular(struct walk *walk, uintptr_t entry)
{
    return holds_throughout(walk, entry, CLAIM_REGULAR);
}

bool function_never_returns(struct walk *walk, uintptr_t entry)
{
    return holds_throughout(walk, entry, CLAIM_NEVER_RETURNS);
}
