/* Reads lines of an address and an instruction's bytes, in hexadecimal. For each it prints the size
 * that the decoder finds, the flow, the target, and the registers that change, as bits. */
#include "base/arch/instruction.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char line[256], *at;

    while (fgets(line, sizeof line, stdin)) {
        uintptr_t pc = strtoul(line, &at, 16);
        uint8_t code[ARCH_DECODE_SIZE] = {0};
        struct instruction instruction;
        uint32_t changed = 0;

        for (size_t i = 0; *at == ' ' && i < sizeof code; i++)
            code[i] = (uint8_t)strtoul(at, &at, 16);
        arch_decode(code, pc, &instruction);
        for (unsigned number = 0; number < ARCH_REGISTERS; number++)
            changed |= (uint32_t)instruction_changes(&instruction, number) << number;
        printf("%d %d %" PRIuPTR " %" PRIu32 "\n", instruction.size, instruction.flow,
               instruction.target, changed);
    }
    return 0;
}
