/* The frames that assembly makes, none with true unwind data. Each function calls its argument.
 * Those between `movable` and `movable_end` also run as generated code. `leave_both` returns for
 * its caller too. */
#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__x86_64__)
#define FUNCTIONS                                                                                 \
    "movable:\n"                                                                                  \
    "trampoline: sub $8, %rsp; call *%rdi; add $8, %rsp; ret\n"                                   \
    "fp_as_data: push %rbp; push %rbx; sub $200, %rsp; lea 64(%rsp), %rbp; mov $3, %ebx\n"        \
    "  1: add $8, %rbp; dec %ebx; jnz 1b; call *%rdi; add $200, %rsp; pop %rbx; pop %rbp; ret\n"  \
    "realigned: mov %rsp, %rax; and $-64, %rsp; sub $256, %rsp; mov %rax, 128(%rsp)\n"            \
    "  mov %rbp, 136(%rsp); xor %ebp, %ebp; call *%rdi; mov 136(%rsp), %rbp\n"                    \
    "  mov 128(%rsp), %rsp; ret\n"                                                                \
    "subroutines: push %rbp; mov %rdi, %rbp; call 1f; pop %rbp; ret\n"                            \
    "  1: call 2f; ret\n  2: call *%rbp; ret\n"                                                   \
    "probing: lea -16384(%rsp), %r11\n  1: sub $4096, %rsp; cmp %r11, %rsp; jne 1b\n"             \
    "  push %rax; call *%rdi; add $16392, %rsp; ret\n"                                            \
    "movable_end:\n"                                                                              \
    "hollow: .cfi_startproc; sub $120, %rsp; call *%rdi; add $120, %rsp; ret; .cfi_endproc\n"     \
    "switching: sub $104, %rsp; lea 1f(%rip), %rax; xor %ecx, %ecx; imul %rcx, %rcx\n"            \
    "  lea (%rax,%rcx), %rax; jmp *%rax; ret\n  1: call *%rdi; add $104, %rsp; ret\n"             \
    "endless: sub $88, %rsp\n  1: call leave_both; jmp 1b\n"                                      \
    "never_returns: sub $88, %rsp; call leave_both\n"                                             \
    "  push %rbx; pop %rbx; ret\n"                                                                \
    "leave_both: .cfi_startproc; push %rax; .cfi_def_cfa_offset 16; call *%rdi; add $104, %rsp\n" \
    "  .cfi_def_cfa_offset 8; ret; .cfi_endproc\n"
#elif defined(__aarch64__)
#define FUNCTIONS                                                                                \
    "movable:\n"                                                                                 \
    "trampoline: stp x29, x30, [sp, #-16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #16; ret\n" \
    "fp_as_data: sub sp, sp, #208; stp x30, x29, [sp, #176]; add x29, sp, #64; mov x1, #3\n"     \
    "  1: add x29, x29, #8; subs x1, x1, #1; b.ne 1b; blr x0\n"                                  \
    "  ldp x30, x29, [sp, #176]; add sp, sp, #208; ret\n"                                        \
    "realigned: mov x9, sp; sub x10, sp, #256; and sp, x10, #-64; stp x9, x30, [sp, #128]\n"     \
    "  str x29, [sp, #144]; mov x29, #0; blr x0; ldr x29, [sp, #144]\n"                          \
    "  ldp x9, x30, [sp, #128]; mov sp, x9; ret\n"                                               \
    "subroutines: stp x19, x30, [sp, #-16]!; bl 1f; ldp x19, x30, [sp], #16; ret\n"              \
    "  1: mov x19, x30; blr x0; ret x19\n"                                                       \
    "probing: sub sp, sp, #64; st1 {v8.1d-v11.1d}, [sp]; str x30, [sp, #32]\n"                   \
    "  mov x12, #20000; sub sp, sp, x12; blr x0; mov x12, #20000; add sp, sp, x12\n"             \
    "  ld1 {v8.1d-v11.1d}, [sp], #32; ldr x30, [sp], #32; ret\n"                                 \
    "movable_end:\n"                                                                             \
    "hollow: .cfi_startproc; str x30, [sp, #-128]!; blr x0; ldr x30, [sp], #128; ret\n"          \
    "  .cfi_endproc\n"                                                                           \
    "switching: str x30, [sp, #-112]!; adr x1, 1f; eor x2, x2, x2; add x1, x1, x2, lsl #2\n"     \
    "  br x1; ret\n  1: blr x0; ldr x30, [sp], #112; ret\n"                                      \
    "endless: str x30, [sp, #-96]!\n  1: bl leave_both; b 1b\n"                                  \
    "never_returns: str x30, [sp, #-96]!; bl leave_both\n"                                       \
    "  add x0, x0, #1; ret\n"                                                                    \
    "leave_both: .cfi_startproc; str x30, [sp, #-16]!; .cfi_def_cfa_offset 16\n"                 \
    "  .cfi_offset x30, -16; blr x0; ldr x30, [sp, #16]; add sp, sp, #112\n"                     \
    "  .cfi_def_cfa_offset 0; .cfi_restore x30; ret; .cfi_endproc\n"
#else
#define FUNCTIONS                                                                             \
    "movable:\n"                                                                              \
    "trampoline: sub $12, %esp; call *16(%esp); add $12, %esp; ret\n"                         \
    "fp_as_data: push %ebp; push %ebx; sub $196, %esp; lea 64(%esp), %ebp; mov $3, %ebx\n"    \
    "  1: add $8, %ebp; dec %ebx; jnz 1b; call *208(%esp)\n"                                  \
    "  add $196, %esp; pop %ebx; pop %ebp; ret\n"                                             \
    "realigned: mov %esp, %eax; and $-64, %esp; sub $256, %esp; mov %eax, 128(%esp)\n"        \
    "  mov %ebp, 136(%esp); xor %ebp, %ebp; call *4(%eax); mov 136(%esp), %ebp\n"             \
    "  mov 128(%esp), %esp; ret\n"                                                            \
    "subroutines: push %ebp; mov 8(%esp), %ebp; call 1f; pop %ebp; ret\n"                     \
    "  1: push %eax; call *%ebp; pop %ecx; ret\n"                                             \
    "probing: mov 4(%esp), %edx; lea -16384(%esp), %eax\n"                                    \
    "  1: sub $4096, %esp; cmp %eax, %esp; jne 1b\n"                                          \
    "  sub $12, %esp; call *%edx; add $16396, %esp; ret\n"                                    \
    "movable_end:\n"                                                                          \
    "hollow: .cfi_startproc; sub $124, %esp; call *128(%esp); add $124, %esp; ret\n"          \
    "  .cfi_endproc\n"                                                                        \
    "switching: sub $108, %esp; call 2f\n  2: pop %eax; add $1f - 2b, %eax; jmp *%eax; ret\n" \
    "  1: call *112(%esp); add $108, %esp; ret\n"                                             \
    "endless: sub $92, %esp\n  1: call leave_both; jmp 1b\n"                                  \
    "never_returns: sub $92, %esp; call leave_both\n"                                         \
    "  push %ebx; pop %ebx; ret\n"                                                            \
    "leave_both: .cfi_startproc; sub $12, %esp; .cfi_def_cfa_offset 16; call *112(%esp)\n"    \
    "  add $108, %esp; .cfi_def_cfa_offset 4; ret; .cfi_endproc\n"
#endif

__asm__(".pushsection .text; .p2align 4\n" FUNCTIONS ".popsection");

typedef void function(void (*callee)(void));

#pragma GCC visibility push(hidden)
function trampoline, fp_as_data, realigned, subroutines, probing, hollow, switching, endless,
    never_returns;
extern const char movable[], movable_end[];
#pragma GCC visibility pop

static int (*program_callback)(int);
static volatile int sink;
static char *copy;

static void call_back(void)
{
    sink = program_callback(1);
}

int plugin_run(int (*callback)(int), int times)
{
    function *const all_movable[] = {trampoline, fp_as_data, realigned, subroutines, probing};
    volatile int results[times];

    program_callback = callback;
    for (size_t i = 0; i < sizeof all_movable / sizeof *all_movable; i++) {
        all_movable[i](call_back);
        ((function *)(copy + ((const char *)all_movable[i] - movable)))(call_back);
    }
    hollow(call_back);
    switching(call_back);
    endless(call_back);
    never_returns(call_back);
    results[0] = sink;
    return results[0];
}

__attribute__((constructor)) static void generate(void)
{
    size_t size = (size_t)(movable_end - movable);

    copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(copy != MAP_FAILED);
    memcpy(copy, movable, size);
    __builtin___clear_cache(copy, copy + size);
}
