#ifndef SAMPLER_BASE_ARCH_X86_64_H
#define SAMPLER_BASE_ARCH_X86_64_H

enum {
    ARCH_FP = 6,
    ARCH_SP = 7,
    ARCH_RA = 16,
    ARCH_REGISTERS = 17,
    ARCH_HANDLER_NUMBER = 5,
    ARCH_HANDLER_CONTEXT = 1,
    ARCH_HANDLER_CONTEXT_OFFSET = 8,
    ARCH_SYSCALL_FIRST = 5,
    ARCH_SYSCALL_NUMBER = 0,
    ARCH_SYSCALL_RESULT = 0,
    ARCH_SYSCALL_SIZE = 2,
    ARCH_FIRST_TIMER_TASK_WORK = 5009,
    ARCH_RED_ZONE = 128,
    ARCH_CALL_PUSHES = 1,
    ARCH_CALL_SIZE = 8,
    ARCH_CALL_RESULTS = 3,
    ARCH_SCREENS_KERNEL = 1,
    ARCH_SIGRETURN_SETUP = 7,
    ARCH_KERNEL_PLACES_SIGRETURN = 0,
};

#define ARCH_LIBUNWIND "x86_64"

#define ARCH_JUMP_TO_RESULT_OF(function)    \
    "endbr64\n"                             \
    "push %rdi\n.cfi_adjust_cfa_offset 8\n" \
    "push %rsi\n.cfi_adjust_cfa_offset 8\n" \
    "push %rdx\n.cfi_adjust_cfa_offset 8\n" \
    "push %rcx\n.cfi_adjust_cfa_offset 8\n" \
    "push %rcx\n.cfi_adjust_cfa_offset 8\n" \
    "call " function "\n"                   \
    "pop %rcx\n.cfi_adjust_cfa_offset -8\n" \
    "pop %rcx\n.cfi_adjust_cfa_offset -8\n" \
    "pop %rdx\n.cfi_adjust_cfa_offset -8\n" \
    "pop %rsi\n.cfi_adjust_cfa_offset -8\n" \
    "pop %rdi\n.cfi_adjust_cfa_offset -8\n" \
    "jmp *%rax\n"

static inline uintptr_t arch_context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t arch_context_register(const ucontext_t *context, int dwarf_number)
{
    static const uint8_t places[ARCH_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };

    return context->uc_mcontext.gregs[places[dwarf_number]];
}

static inline uintptr_t arch_code_address(uintptr_t return_address)
{
    return return_address;
}

/* SYSCALL leaves its return address in RCX (two bytes on, if the call is to be restarted), except
 * on a processor with FRED. A fault sets the resume flag. */
static inline bool arch_shows_kernel_entry(const ucontext_t *context)
{
    const greg_t resume_flag = 1 << 16;
    const greg_t *saved = context->uc_mcontext.gregs;

    return (uint64_t)saved[REG_RCX] - (uint64_t)saved[REG_RIP] <= 2 ||
           (saved[REG_EFL] & resume_flag);
}

static inline bool arch_is_system_call(const uint8_t *code)
{
    return code[0] == 0x0f && code[1] == 0x05;
}

static inline uintptr_t arch_call_argument(const ucontext_t *context, int index)
{
    static const uint8_t places[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};

    return context->uc_mcontext.gregs[places[index]];
}

static inline void arch_set_call_result(ucontext_t *context, long result)
{
    context->uc_mcontext.gregs[REG_RAX] = result;
}

static inline void arch_move_pc(ucontext_t *context, int bytes)
{
    context->uc_mcontext.gregs[REG_RIP] += bytes;
}

#endif
