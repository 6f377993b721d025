#include "base/arch/arch.h"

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

ARCH_FUNCTION(arch_clone, PUSH("ebp") PUSH("edi") PUSH("esi") PUSH("ebx")
                          "mov 20(%esp), %ebx\n"
                          "mov 24(%esp), %ecx\n"
                          "mov 28(%esp), %edi\n"
                          "mov 32(%esp), %ebp\n"
                          "mov 36(%esp), %edx\n"
                          "mov 40(%esp), %esi\n"
                          "mov $120, %eax\n" /* clone */
                          "int $0x80\n"
                          "test %eax, %eax\n"
                          "jz 1f\n"
                          POP("ebx") POP("esi") POP("edi") POP("ebp")
                          "ret\n"
                          "1: .cfi_undefined %eip\n"
                          "sub $12, %esp\n"
                          "push %edx\n"
                          "call *%ebp\n"
                          "xor %ebx, %ebx\n"
                          "mov $1, %eax\n" /* exit */
                          "int $0x80\n");

/* valgrind knows a request by rotations that change nothing. */
ARCH_FUNCTION(arch_valgrind_request, "mov 4(%esp), %eax\n"
                                     "xor %edx, %edx\n"
                                     "rol $3, %edi\n"
                                     "rol $13, %edi\n"
                                     "rol $29, %edi\n"
                                     "rol $19, %edi\n"
                                     "xchg %ebx, %ebx\n"
                                     "mov %edx, %eax\n"
                                     "ret\n");
/* clang-format on */

/* The kernel wants a segment, in the entry that GS already selects. */
void *arch_prepare_tls(struct arch_thread_block *block)
{
    enum { LIMIT_IN_PAGES = 0xfffff, USABLE_32_BIT_DATA = 0x51 };
    uint16_t selector;

    __asm__("mov %%gs, %0" : "=r"(selector));
    block->words[0] = (uintptr_t)block;
    block->segment[0] = selector >> 3;
    block->segment[1] = (uintptr_t)block;
    block->segment[2] = LIMIT_IN_PAGES;
    block->segment[3] = USABLE_32_BIT_DATA;
    return block->segment;
}

/* The handler's three arguments come first, then the siginfo. Without SA_SIGINFO there is one
 * argument, which the trampoline pops, and then only the registers. */
uintptr_t arch_signal_context(const uint8_t code[ARCH_SIGRETURN_SIZE], uintptr_t sp)
{
    const uint8_t pop_eax = 0x58;

    if (code[0] == pop_eax)
        return sp + sizeof(uintptr_t) - offsetof(ucontext_t, uc_mcontext);
    return sp + 3 * sizeof(uintptr_t) + sizeof(siginfo_t);
}

#endif
