#ifndef SAMPLER_BASE_ARCH_AARCH64_H
#define SAMPLER_BASE_ARCH_AARCH64_H

enum {
    ARCH_FP = 29,
    ARCH_RA = 30,
    ARCH_SP = 31,
    ARCH_REGISTERS = 32,
    ARCH_HANDLER_NUMBER = 0,
    ARCH_HANDLER_CONTEXT = 2,
    ARCH_HANDLER_CONTEXT_OFFSET = 128,
    ARCH_SYSCALL_FIRST = 0,
    ARCH_SYSCALL_NUMBER = 8,
    ARCH_SYSCALL_RESULT = 0,
    ARCH_SYSCALL_SIZE = 4,
    ARCH_FIRST_TIMER_TASK_WORK = 5016,
    ARCH_RED_ZONE = 0,
    ARCH_CALL_PUSHES = 0,
    ARCH_CALL_SIZE = 4,
    ARCH_CALL_RESULTS = 3 | 1 << ARCH_RA,
    ARCH_SCREENS_KERNEL = 0,
    ARCH_SIGRETURN_SETUP = 4,
    ARCH_KERNEL_PLACES_SIGRETURN = 1,
};

#define ARCH_LIBUNWIND "aarch64"

#define ARCH_JUMP_TO_RESULT_OF(function)                                   \
    "hint #34\n"                                                           \
    "stp x29, x30, [sp, #-48]!\n"                                          \
    ".cfi_def_cfa_offset 48\n.cfi_offset x29, -48\n.cfi_offset x30, -40\n" \
    "mov x29, sp\n"                                                        \
    "stp x0, x1, [sp, #16]\n"                                              \
    "stp x2, x3, [sp, #32]\n"                                              \
    "bl " function "\n"                                                    \
    "mov x16, x0\n"                                                        \
    "ldp x0, x1, [sp, #16]\n"                                              \
    "ldp x2, x3, [sp, #32]\n"                                              \
    "ldp x29, x30, [sp], #48\n"                                            \
    ".cfi_def_cfa_offset 0\n.cfi_restore x29\n.cfi_restore x30\n"          \
    "br x16\n"

static inline uintptr_t arch_context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static inline uintptr_t arch_context_register(const ucontext_t *context, int dwarf_number)
{
    return dwarf_number == ARCH_SP ? context->uc_mcontext.sp
                                   : context->uc_mcontext.regs[dwarf_number];
}

/* Removes a pointer-authentication code. XPACLRI is a no-op on processors without them. */
static inline uintptr_t arch_code_address(uintptr_t return_address)
{
    register uintptr_t link __asm__("x30") = return_address;

    __asm__("hint #7" : "+r"(link));
    return link;
}

static inline bool arch_shows_kernel_entry(const ucontext_t *context)
{
    (void)context;
    return true;
}

static inline bool arch_is_system_call(const uint8_t *code)
{
    return code[0] == 0x01 && code[1] == 0x00 && code[2] == 0x00 && code[3] == 0xd4;
}

/* The result has taken the place of the first. */
static inline uintptr_t arch_call_argument(const ucontext_t *context, int index)
{
    return context->uc_mcontext.regs[index];
}

static inline void arch_set_call_result(ucontext_t *context, long result)
{
    context->uc_mcontext.regs[0] = result;
}

static inline void arch_move_pc(ucontext_t *context, int bytes)
{
    context->uc_mcontext.pc += bytes;
}

#endif
