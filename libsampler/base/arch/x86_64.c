#include "base/arch/arch.h"

#ifdef __x86_64__

ARCH_SAMPLE_PATH(arch_syscall, "mov %rdi, %rax\n"
                               "mov %rsi, %rdi\n"
                               "mov %rdx, %rsi\n"
                               "mov %rcx, %rdx\n"
                               "mov %r8, %r10\n"
                               "mov %r9, %r8\n"
                               "mov 8(%rsp), %r9\n"
                               "syscall\n"
                               "ret\n");

ARCH_SAMPLE_PATH(arch_call_on_stack, "push %rbp\n"
                                     ".cfi_def_cfa_offset 16\n"
                                     ".cfi_offset %rbp, -16\n"
                                     "mov %rsp, %rbp\n"
                                     ".cfi_def_cfa_register %rbp\n"
                                     "mov %rdx, %rsp\n"
                                     "call *%rsi\n"
                                     "leave\n"
                                     ".cfi_def_cfa %rsp, 8\n"
                                     "ret\n");

ARCH_FUNCTION(arch_clone, "mov %rdx, %r10\n"
                          "mov %r8, %rdx\n"
                          "mov %r9, %r8\n"
                          "mov %rcx, %r9\n"
                          "mov $56, %eax\n" /* clone */
                          "syscall\n"
                          "test %eax, %eax\n"
                          "jz 1f\n"
                          "ret\n"
                          "1: .cfi_undefined %rip\n"
                          "mov %rdx, %rdi\n"
                          "call *%r9\n"
                          "xor %edi, %edi\n"
                          "mov $60, %eax\n" /* exit */
                          "syscall\n");

/* valgrind knows a request by rotations that change nothing. */
ARCH_FUNCTION(arch_valgrind_request, "mov %rdi, %rax\n"
                                     "xor %edx, %edx\n"
                                     "rol $3, %rdi\n"
                                     "rol $13, %rdi\n"
                                     "rol $61, %rdi\n"
                                     "rol $51, %rdi\n"
                                     "xchg %rbx, %rbx\n"
                                     "mov %rdx, %rax\n"
                                     "ret\n");

/* The length of a MOV from the stack to a register other than RAX that ends here, or 0. */
static size_t stack_load_before(const uint8_t *end)
{
    if (end[-4] != 0x8b || (end[-3] & 0xc7) != 0x44 || end[-3] == 0x44 || end[-2] != 0x24)
        return 0;
    return end[-5] == 0x48 ? 5 : 4;
}

/* The result has taken the number's place, so this needs the MOV of a constant that loaded it. */
long arch_repeatable_call(const uint8_t *code)
{
    const uint8_t *end = code + ARCH_CALL_SETUP_SIZE - ARCH_SYSCALL_SIZE;
    int32_t number;

    end -= stack_load_before(end);
    end -= stack_load_before(end);
    __builtin_memcpy(&number, end - sizeof number, sizeof number);
    return end[-5] == 0xb8 ? number : -1;
}

void *arch_prepare_tls(struct arch_thread_block *block)
{
    block->words[0] = (uintptr_t)block;
    return block;
}

uintptr_t arch_signal_context(const uint8_t code[ARCH_SIGRETURN_SIZE], uintptr_t sp)
{
    (void)code;
    return sp;
}

#endif
