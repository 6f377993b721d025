/* Runs instructions without their data. Every value is a formula in what the registers and the
 * memory held at the start, so the result says where things are, and not only what they are now. */
#ifndef SAMPLER_UNWIND_SYMBOLIC_H
#define SAMPLER_UNWIND_SYMBOLIC_H

#include "base/arch/instruction.h"
#include "dwarf/cfi.h"

enum { FORMULA_STEPS = 4, STEP_LOAD = 0xff, MAX_STORES = 48 };

/* base + first, and then up to four times: load from there or round it down, and add. */
struct formula {
    intptr_t first;
    int32_t added[FORMULA_STEPS];
    uint8_t base;                 /* an operand, or above those a number for an SP that was lost */
    uint8_t steps[FORMULA_STEPS]; /* STEP_LOAD, a number of bits to clear, or 0 after the last */
};

struct machine {
    struct formula operands[OPERAND_COUNT];
    bool has_lost_store; /* memory has changed in a way that `stores` does not show */
    uint8_t lost_sp_count;
    unsigned store_count;
    struct {
        struct formula address;
        struct formula content;
    } stores[MAX_STORES];
};

void machine_reset(struct machine *machine);
void machine_run(struct machine *machine, const struct instruction *instruction);

/* Returns from the function as its unwind data says, if the row is a simple one. */
bool machine_return_by(struct machine *machine, const struct cfi_row *row);

/* The address at which a register's first value has been stored, or NULL. */
const struct formula *machine_saved_place(const struct machine *machine, unsigned number);

struct formula formula_plus(struct formula formula, intptr_t amount);
bool formulas_are_equal(const struct formula *a, const struct formula *b);

static inline bool formula_is_known(const struct formula *formula)
{
    return formula->base < OPERAND_UNKNOWN;
}

/* Whether it is `base` + formula->first. */
static inline bool formula_is_sum(const struct formula *formula, unsigned base)
{
    return formula->base == base && !formula->steps[0];
}

/* Whether it is the word at `base` + formula->first. */
static inline bool formula_is_word(const struct formula *formula, unsigned base)
{
    return formula->base == base && formula->steps[0] == STEP_LOAD && !formula->added[0] &&
           !formula->steps[1];
}

static inline bool formula_is_unchanged(const struct formula *formula, unsigned number)
{
    return formula_is_sum(formula, number) && formula->first == 0;
}

#endif
