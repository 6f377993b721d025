#include "base/arch/arch.h"

#ifdef __aarch64__

#include <signal.h>

ARCH_SAMPLE_PATH(arch_syscall, "hint #34\n"
                               "mov x8, x0\n"
                               "mov x0, x1\n"
                               "mov x1, x2\n"
                               "mov x2, x3\n"
                               "mov x3, x4\n"
                               "mov x4, x5\n"
                               "mov x5, x6\n"
                               "svc #0\n"
                               "ret\n");

ARCH_SAMPLE_PATH(arch_call_on_stack, "hint #34\n"
                                     "stp x29, x30, [sp, #-16]!\n"
                                     ".cfi_def_cfa_offset 16\n"
                                     ".cfi_offset x29, -16\n"
                                     ".cfi_offset x30, -8\n"
                                     "mov x29, sp\n"
                                     ".cfi_def_cfa_register x29\n"
                                     "mov sp, x2\n"
                                     "blr x1\n"
                                     "mov sp, x29\n"
                                     "ldp x29, x30, [sp], #16\n"
                                     ".cfi_def_cfa sp, 0\n"
                                     ".cfi_restore x29\n"
                                     ".cfi_restore x30\n"
                                     "ret\n");

ARCH_FUNCTION(arch_clone, "hint #34\n"
                          "mov x9, x3\n"
                          "mov x10, x4\n"
                          "mov x3, x5\n"
                          "mov x4, x2\n"
                          "mov x8, #220\n" /* clone */
                          "svc #0\n"
                          "cbz x0, 1f\n"
                          "ret\n"
                          "1: .cfi_undefined x30\n"
                          "mov x0, x10\n"
                          "blr x9\n"
                          "mov x0, #0\n"
                          "mov x8, #93\n" /* exit */
                          "svc #0\n");

/* valgrind knows a request by rotations that change nothing. */
ARCH_FUNCTION(arch_valgrind_request, "hint #34\n"
                                     "mov x4, x0\n"
                                     "mov x3, #0\n"
                                     "ror x12, x12, #3\n"
                                     "ror x12, x12, #13\n"
                                     "ror x12, x12, #51\n"
                                     "ror x12, x12, #61\n"
                                     "orr x10, x10, x10\n"
                                     "mov x0, x3\n"
                                     "ret\n");

void *arch_prepare_tls(struct arch_thread_block *block)
{
    return block;
}

static uint32_t instruction(const uint8_t *code, size_t index)
{
    uint32_t word;

    __builtin_memcpy(&word, code + index * sizeof word, sizeof word);
    return word;
}

bool arch_may_have_called(long number, const uint8_t *code, const ucontext_t *context)
{
    return arch_is_system_call(code + ARCH_CALL_SETUP_SIZE - ARCH_SYSCALL_SIZE) &&
           (uint32_t)arch_context_register(context, ARCH_SYSCALL_NUMBER) == number;
}

uintptr_t arch_coroutine_return_address(const ucontext_t *made)
{
    return arch_context_register(made, ARCH_RA);
}

enum call_kind arch_call_before(const uint8_t *code, uintptr_t return_address, uintptr_t *target)
{
    uint32_t word = instruction(code, 0);

    if ((word & 0xfc000000) == 0x94000000) { /* BL */
        *target = return_address - 4 + (uintptr_t)(intptr_t)((int32_t)(word << 6) >> 4);
        return CALL_DIRECT;
    }
    /* BLR, or one of its authenticating forms */
    return (word & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE;
}

/* MOV x8, #139; SVC */
bool arch_is_sigreturn(const uint8_t code[ARCH_SIGRETURN_SIZE])
{
    return instruction(code, 0) == 0xd2801168 && instruction(code, 1) == 0xd4000001;
}

uintptr_t arch_signal_context(const uint8_t code[ARCH_SIGRETURN_SIZE], uintptr_t sp)
{
    (void)code;
    return sp + sizeof(siginfo_t);
}

/* Locals lie on either side of the frame record, so the prologue gives no safe lower bound. */
size_t arch_prologue_reserve(const uint8_t code[ARCH_PROLOGUE_SIZE])
{
    (void)code;
    return 0;
}

#endif
