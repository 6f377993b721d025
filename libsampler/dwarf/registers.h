/* The registers of one frame, by their DWARF numbers. */
#ifndef SAMPLER_DWARF_REGISTERS_H
#define SAMPLER_DWARF_REGISTERS_H

#include "base/arch/arch.h"

#define REGISTER_BIT(number) (UINT32_C(1) << (number))

struct registers {
    uintptr_t pc;
    uint32_t known;
    bool follows_call; /* the PC is a return address, so the frame is at the instruction before */
    uintptr_t value[ARCH_REGISTERS];
};

static inline bool register_is_known(const struct registers *registers, uint64_t number)
{
    return number < ARCH_REGISTERS && (registers->known & REGISTER_BIT(number));
}

static inline void register_set(struct registers *registers, unsigned number, uintptr_t value)
{
    registers->value[number] = value;
    registers->known |= REGISTER_BIT(number);
}

static inline void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    registers->pc = arch_context_pc(context);
    registers->known = UINT32_MAX >> (32 - ARCH_REGISTERS);
    registers->follows_call = false;
#pragma GCC unroll 32
    for (int number = 0; number < ARCH_REGISTERS; number++)
        registers->value[number] = arch_context_register(context, number);
}

#endif
