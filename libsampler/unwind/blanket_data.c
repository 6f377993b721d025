#include "unwind/blanket_data.h"

#include "unwind/claims.h"

enum { PROLOGUE_SIZE = 96, LEAST_INTERPRETER = 4096, LARGEST_INTERPRETER = 64 * 1024 };

struct base_claim {
    struct claim claim;
    unsigned base; /* the register on which the row rests */
};

static enum verdict judge_base(struct claim *claim, uintptr_t pc, struct instruction *instruction)
{
    const struct elf_image *image = &claim->module->image;

    if (pc < image->code_start || pc + ARCH_DECODE_SIZE > image->readable_end)
        return VERDICT_TRUE;
    arch_decode((const uint8_t *)(pc - image->tables.shift), pc, instruction);
    /* Where instructions have one size, the next is found even after a trap. */
    if (instruction->flow == FLOW_STOP && ARCH_CALL_PUSHES)
        return VERDICT_TRUE;
    return instruction->flow == FLOW_NEXT &&
                   instruction_changes(instruction, ((struct base_claim *)claim)->base)
               ? VERDICT_FALSE
               : VERDICT_NONE;
}

bool blanket_is_wrong(struct verdicts *verdicts, const struct module *module,
                      const struct cfi_frame *frame)
{
    const struct fde *fde = &frame->fde;
    struct base_claim keeps = {{CLAIM_KEEPS_FRAME_BASE, module, fde->start, fde->size, judge_base},
                               frame->row.cfa_register};

    if (is_as_at_entry(&frame->row)) {
        keeps.claim.size = fde->size < PROLOGUE_SIZE ? fde->size : PROLOGUE_SIZE;
        return !claim_holds(&keeps.claim);
    }
    return fde->size >= LEAST_INTERPRETER && fde->size <= LARGEST_INTERPRETER &&
           !kept_claim_holds(verdicts, &keeps.claim);
}
