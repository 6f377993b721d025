#include "arch/arch.h"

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
                          "mov %rcx, %r9\n"
                          "mov $56, %eax\n" /* clone */
                          "syscall\n"
                          "test %eax, %eax\n"
                          "jz 1f\n"
                          "ret\n"
                          "1: .cfi_undefined %rip\n"
                          "mov %r8, %rdi\n"
                          "call *%r9\n"
                          "xor %edi, %edi\n"
                          "mov $60, %eax\n" /* exit */
                          "syscall\n");

uintptr_t arch_signal_context(const uint8_t code[ARCH_SHAPE_SIZE], uintptr_t sp)
{
    (void)code;
    return sp;
}

#endif
