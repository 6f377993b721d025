/* All that depends on the processor. Everything here is async-signal-safe. */
#ifndef SAMPLER_BASE_ARCH_ARCH_H
#define SAMPLER_BASE_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* Each defines the DWARF numbers ARCH_SP, ARCH_FP and ARCH_RA, and:
 *   ARCH_REGISTERS       how many DWARF registers the walker follows
 *   ARCH_HANDLER_*       at a signal handler's entry: the registers that hold the signal's number
 *                        and context, and how far above SP that context lies
 *   ARCH_SYSCALL_*       the registers that hold a system call's number, first argument and
 *                        result, and the size of its instruction
 *   ARCH_FIRST_TIMER_TASK_WORK  1000 * major + minor of the first Linux whose CPU timers raise
 *                        their signal on the way back to user mode
 *   ARCH_RED_ZONE        bytes below SP that a signal leaves alone
 *   ARCH_CALL_PUSHES     whether a call puts its return address on the stack, which makes the
 *                        caller's SP the address just above a frame record
 *   ARCH_CALL_SIZE       bytes to look at before a return address
 *   ARCH_CALL_RESULTS    the registers, as bits, that a call changes and its caller may then read
 *   ARCH_SCREENS_KERNEL  whether arch_shows_kernel_entry is false for most ticks in user code
 *   ARCH_SIGRETURN_SETUP bytes in the signal trampoline before its system call
 *   ARCH_JUMP_TO_RESULT_OF  the body of a function of up to four arguments. It gives the first
 *                        three to a C function, and jumps to the address that this returns.
 *   ARCH_KERNEL_PLACES_SIGRETURN  whether the signal trampoline comes from the kernel or an
 *                        emulator, which may put it outside every module
 *   ARCH_LIBUNWIND       libunwind's name for the processor
 *   arch_context_pc, arch_move_pc, arch_context_register, arch_code_address
 *   arch_shows_kernel_entry: whether the registers suggest that the signal was raised in the kernel
 *   arch_is_system_call: whether that is the instruction at `code`
 *   arch_call_argument, arch_set_call_result: of a system call that has just returned */
#if defined(__x86_64__)
#include "base/arch/x86_64.h"
#elif defined(__i386__)
#include "base/arch/i386.h"
#elif defined(__aarch64__)
#include "base/arch/aarch64.h"
#else
#error "libsampler supports x86-64, i386 and AArch64"
#endif

#pragma GCC visibility push(hidden)

/* Returns the kernel's result, a negative errno on failure, and leaves errno alone. */
long arch_syscall(long number, long a, long b, long c, long d, long e, long f);

void arch_call_on_stack(void *argument, void (*function)(void *), void *stack_top);

/* Starts a thread that calls `function` and ends. `cleared` is for CLONE_CHILD_CLEARTID, and `tls`
 * for CLONE_SETTLS. Returns the thread's id, or a negative errno. */
long arch_clone(long flags, void *stack_top, void *cleared, void (*function)(void *),
                void *argument, void *tls);

/* The thread pointer's block for a thread with no TLS. Compiled code reads its stack canary here.
 */
struct arch_thread_block {
    _Alignas(64) uintptr_t words[16];
    uint32_t segment[4];
};

/* Readies a block, and returns the value for CLONE_SETTLS. */
void *arch_prepare_tls(struct arch_thread_block *block);

enum { ARCH_CALL_SETUP_SIZE = 24 };

/* Whether the ARCH_CALL_SETUP_SIZE bytes before the context's PC end in a system call that may have
 * had that number. */
bool arch_may_have_called(long number, const uint8_t *code, const ucontext_t *context);

/* Only here does a call keep its arguments and show its number. Returns the number of the call
 * that ends those bytes, or -1. */
#ifdef __x86_64__
#define ARCH_REPEATS_CALLS
long arch_repeatable_call(const uint8_t *code);
#endif

/* Returns 0 unless the program runs under valgrind, which then carries out the request. */
uintptr_t arch_valgrind_request(const uintptr_t request[6]);

/* The return address that makecontext gives to a coroutine's outermost function. */
uintptr_t arch_coroutine_return_address(const ucontext_t *made);

enum call_kind { CALL_NONE, CALL_DIRECT, CALL_INDIRECT };

/* Decodes the instruction that ends at `return_address`, given the ARCH_CALL_SIZE bytes before it.
 * Sets `target` for a direct call; and for one through a pointer at a fixed address, to that. */
enum call_kind arch_call_before(const uint8_t *code, uintptr_t return_address, uintptr_t *target);

enum { ARCH_SIGRETURN_SIZE = 9 };

/* Whether the code is the trampoline that a signal handler returns to. */
bool arch_is_sigreturn(const uint8_t code[ARCH_SIGRETURN_SIZE]);

/* Where the interrupted context lies, given the code at the PC and SP in the signal trampoline. */
uintptr_t arch_signal_context(const uint8_t code[ARCH_SIGRETURN_SIZE], uintptr_t sp);

enum { ARCH_PROLOGUE_SIZE = 64 };

/* Bytes that a function's prologue reserves below the registers it pushes, or 0. */
size_t arch_prologue_reserve(const uint8_t code[ARCH_PROLOGUE_SIZE]);

#pragma GCC visibility pop

/* Brackets a function written in assembly. */
#define ARCH_FUNCTION(name, body) ARCH_FUNCTION_IN(".text", name, body)
#define ARCH_SAMPLE_PATH(name, body) ARCH_FUNCTION_IN("sampler_sample_path", name, body)
#define ARCH_FUNCTION_IN(section, name, body)                                                \
    __asm__(".pushsection " section ", \"ax\"\n.p2align 4\n.globl " #name "\n.hidden " #name \
            "\n.type " #name ", %function\n" #name ":\n.cfi_startproc\n" body                \
            ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection\n")

#endif
