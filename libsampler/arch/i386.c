#include "arch/arch.h"

#ifdef __i386__

#include <signal.h>

#define PUSH(name) "push %" name "\n.cfi_adjust_cfa_offset 4\n.cfi_rel_offset %" name ", 0\n"
#define POP(name) "pop %" name "\n.cfi_adjust_cfa_offset -4\n.cfi_restore %" name "\n"

/* clang-format off */
ARCH_SAMPLE_PATH(arch_syscall, PUSH("ebp") PUSH("edi") PUSH("esi") PUSH("ebx")
                               "mov 20(%esp), %eax\n"
                               "mov 24(%esp), %ebx\n"
                               "mov 28(%esp), %ecx\n"
                               "mov 32(%esp), %edx\n"
                               "mov 36(%esp), %esi\n"
                               "mov 40(%esp), %edi\n"
                               "mov 44(%esp), %ebp\n"
                               "int $0x80\n"
                               POP("ebx") POP("esi") POP("edi") POP("ebp")
                               "ret\n");

ARCH_SAMPLE_PATH(arch_call_on_stack, PUSH("ebp")
                                     "mov %esp, %ebp\n"
                                     ".cfi_def_cfa_register %ebp\n"
                                     "mov 16(%ebp), %esp\n"
                                     "sub $12, %esp\n"
                                     "push 8(%ebp)\n"
                                     "call *12(%ebp)\n"
                                     "leave\n"
                                     ".cfi_def_cfa %esp, 4\n"
                                     "ret\n");

ARCH_FUNCTION(arch_clone, PUSH("edi") PUSH("esi") PUSH("ebx")
                          "mov 16(%esp), %ebx\n"
                          "mov 20(%esp), %ecx\n"
                          "mov 24(%esp), %edi\n"
                          "mov 28(%esp), %esi\n"
                          "mov 32(%esp), %edx\n"
                          "mov $120, %eax\n" /* clone */
                          "int $0x80\n"
                          "test %eax, %eax\n"
                          "jz 1f\n"
                          POP("ebx") POP("esi") POP("edi")
                          "ret\n"
                          "1: .cfi_undefined %eip\n"
                          "sub $12, %esp\n"
                          "push %edx\n"
                          "call *%esi\n"
                          "xor %ebx, %ebx\n"
                          "mov $1, %eax\n" /* exit */
                          "int $0x80\n");
/* clang-format on */

/* The handler's three arguments come first, then the siginfo. Without SA_SIGINFO there is one
 * argument, which the trampoline pops, and then only the registers. */
uintptr_t arch_signal_context(const uint8_t code[ARCH_SHAPE_SIZE], uintptr_t sp)
{
    const uint8_t pop_eax = 0x58;

    if (code[0] == pop_eax)
        return sp + sizeof(uintptr_t) - offsetof(ucontext_t, uc_mcontext);
    return sp + 3 * sizeof(uintptr_t) + sizeof(siginfo_t);
}

#endif
