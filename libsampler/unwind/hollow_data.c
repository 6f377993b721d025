#include "unwind/hollow_data.h"

#include "base/arch/instruction.h"

enum { PROLOGUE_INSTRUCTIONS = 24 };

bool moves_sp(const struct elf_image *image, const struct fde *fde)
{
    struct instruction instruction;
    uintptr_t pc = fde->start;

    for (int count = 0; count < PROLOGUE_INSTRUCTIONS && pc - fde->start < fde->size &&
                        pc >= image->code_start && pc + ARCH_DECODE_SIZE <= image->readable_end;
         count++, pc += instruction.size) {
        arch_decode((const uint8_t *)(pc - image->tables.shift), pc, &instruction);
        if (instruction.flow == FLOW_STOP)
            break;
        if (instruction.flow == FLOW_NEXT && instruction_changes(&instruction, ARCH_SP))
            return true;
    }
    return false;
}
