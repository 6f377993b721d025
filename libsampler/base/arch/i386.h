#ifndef SAMPLER_BASE_ARCH_I386_H
#define SAMPLER_BASE_ARCH_I386_H

enum {
    ARCH_SP = 4,
    ARCH_FP = 5,
    ARCH_RA = 8,
    ARCH_REGISTERS = 9,
    ARCH_HANDLER_NUMBER = 0,
    ARCH_HANDLER_CONTEXT = 1,
    ARCH_HANDLER_CONTEXT_OFFSET = 144,
    ARCH_SYSCALL_FIRST = 3,
    ARCH_SYSCALL_NUMBER = 0,
    ARCH_SYSCALL_RESULT = 0,
    ARCH_SYSCALL_SIZE = 2,
    ARCH_FIRST_TIMER_TASK_WORK = 5009,
    ARCH_RED_ZONE = 0,
    ARCH_CALL_PUSHES = 1,
    ARCH_CALL_SIZE = 8,
    ARCH_CALL_RESULTS = 5,
    ARCH_SCREENS_KERNEL = 0,
    ARCH_SIGRETURN_SETUP = 5,
    ARCH_KERNEL_PLACES_SIGRETURN = 0,
};

#define ARCH_LIBUNWIND "x86"

#define ARCH_JUMP_TO_RESULT_OF(function)          \
    "endbr32\n"                                   \
    "push 12(%esp)\n.cfi_adjust_cfa_offset 4\n"   \
    "push 12(%esp)\n.cfi_adjust_cfa_offset 4\n"   \
    "push 12(%esp)\n.cfi_adjust_cfa_offset 4\n"   \
    "call " function "\n"                         \
    "add $12, %esp\n.cfi_adjust_cfa_offset -12\n" \
    "jmp *%eax\n"

static inline uintptr_t arch_context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_EIP];
}

static inline uintptr_t arch_context_register(const ucontext_t *context, int dwarf_number)
{
    static const uint8_t places[ARCH_REGISTERS] = {
        REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP, REG_EBP, REG_ESI, REG_EDI, REG_EIP,
    };

    return context->uc_mcontext.gregs[places[dwarf_number]];
}

static inline uintptr_t arch_code_address(uintptr_t return_address)
{
    return return_address;
}

static inline bool arch_shows_kernel_entry(const ucontext_t *context)
{
    (void)context;
    return true;
}

/* The vDSO's faster ways into the kernel also return to just after this instruction. */
static inline bool arch_is_system_call(const uint8_t *code)
{
    return code[0] == 0xcd && code[1] == 0x80;
}

static inline uintptr_t arch_call_argument(const ucontext_t *context, int index)
{
    static const uint8_t places[] = {REG_EBX, REG_ECX, REG_EDX, REG_ESI, REG_EDI, REG_EBP};

    return context->uc_mcontext.gregs[places[index]];
}

static inline void arch_set_call_result(ucontext_t *context, long result)
{
    context->uc_mcontext.gregs[REG_EAX] = result;
}

static inline void arch_move_pc(ucontext_t *context, int bytes)
{
    context->uc_mcontext.gregs[REG_EIP] += bytes;
}

#endif
