#include "unwind/callees.h"

#include "unwind/code_reader.h"
#include "unwind/walk_steps.h"

enum {
    LONGEST_STUB = 6,             /* instructions */
    LONGEST_FUNCTION = 64 * 1024, /* as a rule */
    LONGEST_SEARCHED = 16 * 1024,
};

bool is_stub(struct walk *walk, uintptr_t entry)
{
    struct instruction instruction;
    struct code_reader code;

    code_reader_begin(&code, walk, NULL, 0);
    for (int count = 0; count < LONGEST_STUB; count++, entry += instruction.size) {
        code_read(&code, entry, &instruction);
        if (instruction.flow != FLOW_NEXT || instruction_changes(&instruction, ARCH_SP))
            return instruction.flow == FLOW_JUMP;
    }
    return false;
}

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

uintptr_t skip_stubs(struct walk *walk, uintptr_t entry)
{
    uintptr_t values[OPERAND_COUNT] = {0}, pc = entry;
    struct instruction instruction;
    struct code_reader code;

    code_reader_begin(&code, walk, NULL, 0);
    for (int count = 0; count < 2 * LONGEST_STUB && pc; count++) {
        code_read(&code, pc, &instruction);
        if ((instruction.flow != FLOW_NEXT && instruction.flow != FLOW_JUMP) ||
            instruction_changes(&instruction, ARCH_SP))
            break;
        track_constants(walk, &instruction, values);
        pc += instruction.size;
        if (instruction.flow == FLOW_JUMP)
            entry = pc =
                instruction.target ? instruction.target : arch_code_address(values[OPERAND_TARGET]);
    }
    return entry;
}

bool may_lead_to(struct walk *walk, uintptr_t entry, uintptr_t pc)
{
    /* In assembly an entry may lie after the code that it shares with others. */
    return pc - entry < LONGEST_FUNCTION || entry - pc < LONGEST_FUNCTION / 4 ||
           is_stub(walk, entry);
}

static bool jumps_away(const struct instruction *instruction, const struct eh_stretch *function)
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

/* Whether the whole of a function has been read, and no instruction in it says otherwise. */
static bool holds_throughout(struct walk *walk, uintptr_t entry, enum claim claim)
{
    struct verdicts *verdicts = &walk->code.rules->verdicts;
    struct instruction instruction;
    struct code_reader code;

    code_reader_begin(&code, walk, NULL, 0);
    code_read(&code, entry, &instruction);

    struct eh_stretch function = code.stretch;
    if (!function.has_data || function.size > LONGEST_SEARCHED)
        return false;

    live_frame place = claim_place(claim, function.start, code.module->id);
    enum verdict verdict = verdict_find(verdicts, place);
    if (verdict)
        return verdict == VERDICT_TRUE;

    bool holds = true;
    for (uintptr_t pc = function.start; holds && pc - function.start < function.size;
         pc += instruction.size) {
        code_read(&code, pc, &instruction);
        if (!instruction.size)
            holds = false;
        else if (jumps_away(&instruction, &function))
            holds = claim == CLAIM_REGULAR && !has_no_frame_at(walk, pc);
        else
            holds = claim == CLAIM_REGULAR ? !grows_frame(&instruction)
                                           : instruction.flow != FLOW_RETURN;
    }
    verdict_keep(verdicts, place, holds ? VERDICT_TRUE : VERDICT_FALSE);
    return holds;
}

bool function_is_regular(struct walk *walk, uintptr_t entry)
{
    return holds_throughout(walk, entry, CLAIM_REGULAR);
}

bool function_never_returns(struct walk *walk, uintptr_t entry)
{
    return holds_throughout(walk, entry, CLAIM_NEVER_RETURNS);
}
