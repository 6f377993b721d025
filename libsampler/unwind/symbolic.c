#include "unwind/symbolic.h"

enum { WORD = sizeof(uintptr_t), OTHER_STORES = 12, STACK_STORES = 36, MAX_LOST_SPS = 100 };

static const struct formula unknown = {.base = OPERAND_UNKNOWN};

bool formulas_are_equal(const struct formula *a, const struct formula *b)
{
    bool are_equal = a->first == b->first && a->base == b->base;

    for (int i = 0; are_equal && i < FORMULA_STEPS; i++)
        are_equal = a->steps[i] == b->steps[i] && a->added[i] == b->added[i];
    return are_equal;
}

static int step_count(const struct formula *formula)
{
    int count = 0;

    while (count < FORMULA_STEPS && formula->steps[count])
        count++;
    return count;
}

struct formula formula_plus(struct formula formula, intptr_t amount)
{
    int count = step_count(&formula);

    if (formula.base == OPERAND_UNKNOWN)
        return unknown;
    if (count == 0)
        formula.first = (intptr_t)((uintptr_t)formula.first + (uintptr_t)amount);
    else if (__builtin_add_overflow(formula.added[count - 1], amount, &formula.added[count - 1]))
        return unknown;
    return formula;
}

static struct formula with_step(struct formula formula, uint8_t step)
{
    int count = step_count(&formula);

    if (!formula_is_known(&formula) || count == FORMULA_STEPS)
        return unknown;
    formula.steps[count] = step;
    return formula;
}

static unsigned find_store(const struct machine *machine, const struct formula *address)
{
    unsigned index = 0;

    while (index < machine->store_count &&
           !formulas_are_equal(&machine->stores[index].address, address))
        index++;
    return index;
}

static struct formula load(const struct machine *machine, struct formula address)
{
    unsigned index = find_store(machine, &address);

    return index < machine->store_count ? machine->stores[index].content
                                        : with_step(address, STEP_LOAD);
}

static bool leads_to_caller(const struct formula *content)
{
    return formula_is_unchanged(content, ARCH_FP) || formula_is_unchanged(content, ARCH_RA) ||
           formula_is_sum(content, ARCH_SP);
}

/* Room is kept for what a return may need. If that is lost, so is the frame. */
static void store(struct machine *machine, struct formula address, struct formula content,
                  bool is_push)
{
    unsigned index = find_store(machine, &address);
    bool is_on_stack = address.base == ARCH_SP || address.base == machine->operands[ARCH_SP].base;
    bool is_vital = is_on_stack && (is_push || leads_to_caller(&content));
    unsigned room = is_vital ? MAX_STORES : is_on_stack ? STACK_STORES : OTHER_STORES;

    if (index == machine->store_count) {
        if (address.base == OPERAND_UNKNOWN || index >= room) {
            machine->has_lost_store = true;
            if (is_vital)
                machine->operands[ARCH_SP] = unknown;
            return;
        }
        machine->stores[machine->store_count++].address = address;
    }
    machine->stores[index].content = content;
}

static void apply(struct machine *machine, const struct effect *effect)
{
    struct formula *operands = machine->operands, *result = &operands[effect->operand];
    const struct formula *base = &operands[effect->base];

    switch (effect->kind) {
    case EFFECT_SET:
        *result = formula_plus(*base, effect->amount);
        break;
    case EFFECT_LOAD:
        *result = load(machine, formula_plus(*base, effect->amount));
        break;
    case EFFECT_STORE:
        store(machine, formula_plus(*base, effect->amount), *result,
              effect->base == ARCH_SP && effect->amount < 0 && effect->amount >= -2 * WORD);
        break;
    case EFFECT_ALIGN:
        *result = with_step(*base, (uint8_t)effect->amount);
        break;
    default: {
        const struct formula *other = &operands[effect->amount];
        uintptr_t amount = (uintptr_t)other->first;

        *result =
            formula_is_sum(other, OPERAND_ZERO)
                ? formula_plus(*base, (intptr_t)(effect->kind == EFFECT_ADD ? amount : -amount))
                : unknown;
    }
    }
}

void machine_reset(struct machine *machine)
{
    for (unsigned number = 0; number < OPERAND_COUNT; number++)
        machine->operands[number] = (struct formula){.base = (uint8_t)number};
    machine->operands[OPERAND_TARGET] = unknown;
    machine->has_lost_store = false;
    machine->store_count = machine->lost_sp_count = 0;
}

void machine_run(struct machine *machine, const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->effect_count; i++)
        apply(machine, &instruction->effects[i]);
    for (uint32_t bits = instruction->spoiled; bits; bits &= bits - 1)
        machine->operands[__builtin_ctz(bits)] = unknown;
    machine->has_lost_store |= instruction->may_store;
    /* What is pushed can be popped again, wherever that is. */
    if (machine->operands[ARCH_SP].base == OPERAND_UNKNOWN && machine->lost_sp_count < MAX_LOST_SPS)
        machine->operands[ARCH_SP].base = (uint8_t)(OPERAND_COUNT + machine->lost_sp_count++);
}

bool machine_return_by(struct machine *machine, const struct cfi_row *row)
{
    struct formula *operands = machine->operands;

    if (row->cfa_register >= ARCH_REGISTERS || row->how[ARCH_SP] != CFI_UNCHANGED ||
        (ARCH_CALL_PUSHES && row->how[ARCH_RA] != CFI_AT_OFFSET))
        return false;

    struct formula cfa = formula_plus(operands[row->cfa_register], row->cfa_offset);
    for (unsigned number = 0; number < ARCH_REGISTERS; number++) {
        if (row->how[number] == CFI_AT_OFFSET)
            operands[number] = load(machine, formula_plus(cfa, row->value[number]));
        else if (row->how[number] != CFI_UNCHANGED)
            operands[number] = unknown;
    }
    operands[ARCH_SP] = cfa;
    operands[OPERAND_TARGET] = operands[ARCH_RA];
    return true;
}

const struct formula *machine_saved_place(const struct machine *machine, unsigned number)
{
    for (unsigned i = 0; i < machine->store_count; i++) {
        if (formula_is_unchanged(&machine->stores[i].content, number))
            return &machine->stores[i].address;
    }
    return NULL;
}
