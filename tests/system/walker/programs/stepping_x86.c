/* The processor does the work: it traps after each instruction while its trap flag is set. */
#include "stepping.h"

#include "arch/arch.h"

#include <string.h>

#if defined(__x86_64__) || defined(__i386__)

enum { TRAP_FLAG = 1 << 8, SHORTEST_CALL = 2, LONGEST_INSTRUCTION = 15 };

static uintptr_t last_pc, last_sp;

void stepping_arrive(ucontext_t *context)
{
    (void)context;
}

bool stepping_advance(ucontext_t *context)
{
    last_pc = arch_context_pc(context);
    last_sp = arch_context_register(context, ARCH_SP);
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    return false;
}

void stepping_release(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

uintptr_t stepping_call_made(const ucontext_t *context)
{
    const uintptr_t *top = (const uintptr_t *)arch_context_register(context, ARCH_SP);

    /* A call of the next instruction is how i386 code reads its PC. */
    if ((uintptr_t)(top + 1) != last_sp || *top == arch_context_pc(context))
        return 0;
    return *top >= last_pc + SHORTEST_CALL && *top <= last_pc + LONGEST_INSTRUCTION ? *top : 0;
}

bool stepping_at_system_call(const ucontext_t *context)
{
    const void *code = (const void *)arch_context_pc(context);

    return !memcmp(code, "\x0f\x05", 2) || !memcmp(code, "\x0f\x34", 2) ||
           !memcmp(code, "\xcd\x80", 2);
}

#endif
