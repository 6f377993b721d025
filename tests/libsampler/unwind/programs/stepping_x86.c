/* The processor does the work: it traps after each instruction while its trap flag is set. */
#include "stepping.h"

#include "base/arch/arch.h"
#include "modules/own_modules.h"

#include <string.h>

#if defined(__x86_64__) || defined(__i386__)

enum { TRAP_FLAG = 1 << 8, SHORTEST_CALL = 2, LONGEST_INSTRUCTION = 15 };

#ifdef __x86_64__
enum { PC_REGISTER = REG_RIP };
#else
enum { PC_REGISTER = REG_EIP };
#endif

static uintptr_t last_pc, last_sp, return_from_vdso;

__attribute__((naked)) static void trap_on_return(void)
{
    TRAP();
}

/* The vDSO reads a clock again if a tick came meanwhile, so on a machine with slow traps it never
 * gets out. Such a call is left to finish by itself, and the stepping goes on in its caller. */
static bool lets_vdso_finish(void)
{
    enum { LONGEST_VDSO_CALL = 1000 };
    static uintptr_t *return_slot;
    static unsigned steps;
    const struct module *module = module_at(&own_modules, last_pc);

    steps = module && strcmp(module->path, "[vdso]") == 0 ? steps + 1 : 0;
    if (steps == 1)
        return_slot = (uintptr_t *)last_sp;
    if (steps < LONGEST_VDSO_CALL)
        return false;
    return_from_vdso = *return_slot;
    *return_slot = (uintptr_t)trap_on_return;
    return true;
}

void stepping_arrive(ucontext_t *context)
{
    if (return_from_vdso)
        context->uc_mcontext.gregs[PC_REGISTER] = (greg_t)return_from_vdso;
    return_from_vdso = 0;
}

bool stepping_advance(ucontext_t *context)
{
    last_pc = arch_context_pc(context);
    last_sp = arch_context_register(context, ARCH_SP);
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    if (lets_vdso_finish())
        stepping_release(context);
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
