#include "unwind/blanket_data.h"

#include "base/arch/instruction.h"

enum { PROLOGUE_SIZE = 96, LEAST_INTERPRETER = 4096, LARGEST_INTERPRETER = 64 * 1024 };

static bool changes(unsigned number, const struct elf_image *image, uintptr_t pc, uintptr_t size)
{
    struct instruction instruction;

    for (uintptr_t end = pc + size;
         pc < end && pc >= image->code_start && pc + ARCH_DECODE_SIZE <= image->readable_end;
         pc += instruction.size) {
        arch_decode((const uint8_t *)(pc - image->tables.shift), pc, &instruction);
        /* Where instructions have one size, the next is found even after a trap. */
        if (instruction.flow == FLOW_STOP && ARCH_CALL_PUSHES)
            break;
        if (instruction.flow == FLOW_NEXT && instruction_changes(&instruction, number))
            return true;
    }
    return false;
}

bool blanket_is_wrong(struct verdicts *verdicts, const struct module *module,
                      const struct cfi_frame *frame)
{
    const struct fde *fde = &frame->fde;
    unsigned base = frame->row.cfa_register;

    if (is_as_at_entry(&frame->row))
        return changes(base, &module->image, fde->start,
                       fde->size < PROLOGUE_SIZE ? fde->size : PROLOGUE_SIZE);
    if (fde->size < LEAST_INTERPRETER || fde->size > LARGEST_INTERPRETER)
        return false;

    live_frame place = claim_place(CLAIM_BLANKET_IS_WRONG, fde->start, module->id);
    enum verdict verdict = verdict_find(verdicts, place);
    if (!verdict) {
        verdict =
            changes(base, &module->image, fde->start, fde->size) ? VERDICT_TRUE : VERDICT_FALSE;
        verdict_keep(verdicts, place, verdict);
    }
    return verdict == VERDICT_TRUE;
}
