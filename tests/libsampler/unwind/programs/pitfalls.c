/* Usage: pitfalls CASE
 * Stops in x86-64 code that could mislead the walker, and prints each stack by its names. */
#include "stacks.h"

#include "modules/own_modules.h"

#include <assert.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__

#define ASSEMBLY(name, body)                                                                     \
    void name(void);                                                                             \
    __asm__(".pushsection .text; .globl " #name "; .type " #name ", @function\n" #name ": " body \
            "\n.size " #name ", . - " #name "; .popsection")
#define FRAME __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")
/* kill(pid, SIGTRAP), which unlike a breakpoint is an instruction that code goes on from */
#define TRAP "mov $62, %eax; mov own_pid(%rip), %edi; mov $5, %esi; syscall;"
/* A jump that cannot be foreseen */
#define DISPATCH "lea 9f(%rip), %rax; imul $1, %rax, %rax; jmp *%rax; 9:"
/* Puts a return address, as of a call that is over, into a word of the frame. */
#define STALE(offset) "mov stale(%rip), %rax; mov %rax, " #offset "(%rsp);"

__attribute__((visibility("hidden"))) void *stale;
__attribute__((visibility("hidden"))) int own_pid;

ASSEMBLY(hollow_switch, ".cfi_startproc; sub $24, %rsp;" STALE(0) TRAP DISPATCH
         "add $24, %rsp; ret; .cfi_endproc");
ASSEMBLY(popping_loop, "sub $16, %rsp; mov $2, %edx;" STALE(0) TRAP
         "1: test %edx, %edx; jz 2f; pop %rax; dec %edx; jmp 1b; 2: ret");
ASSEMBLY(frameless, TRAP DISPATCH "ret");
ASSEMBLY(opaque, "push %rbp; xor %ebp, %ebp;" TRAP DISPATCH "pop %rbp; ret");
/* Two functions with their cold parts side by side, as a compiler lays them out */
ASSEMBLY(gives_up, "sub $8, %rsp; jmp 1f;"
                   "2: add $24, %rsp; ret;"
                   "1: call never_returns; jmp 2b");

FRAME void stop(void)
{
    __asm__ volatile("int3");
}

FRAME void never_returns(void)
{
    stop();
    exit(0);
}

FRAME void note_caller(void)
{
    stale = __builtin_return_address(0);
}

FRAME void finished(void)
{
    note_caller();
    NO_TAIL_CALL();
}

FRAME void through(void (*function)(void))
{
    function();
    NO_TAIL_CALL();
}

FRAME void large_frame(void)
{
    void (*volatile function)(void) = frameless;
    volatile char space[70000];

    space[0] = 0;
    function();
    space[1] = space[0];
}

FRAME void calls_gives_up(void)
{
    gives_up();
    NO_TAIL_CALL();
}

static void on_signal(int number)
{
    (void)number;
    through(opaque);
    NO_TAIL_CALL();
}

FRAME void interrupted(void)
{
    long result = SYS_kill;

    signal(SIGUSR1, on_signal);
    finished();
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(own_pid), "S"(SIGUSR1)
                     : "rcx", "r11", "memory");
}

/* Each calls its first argument, and passes on the second. */
static const char with_record[] = "\x55\x48\x89\xe5\x48\x87\xf7\xff\xd6\x5d\xc3";
static const char without_record[] = "\x48\x83\xec\x08\x48\x87\xf7\xff\xd6\x48\x83\xc4\x08\xc3";

static void *generate(size_t slot, const char *code)
{
    static char *page;

    if (!page)
        page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                    0);
    return memcpy(page + 64 * slot, code, strlen(code) + 1);
}

FRAME void enter(void *code, void *first, void *second)
{
    ((void (*)(void *, void *))code)(first, second);
    NO_TAIL_CALL();
}

static void on_trap(int number, siginfo_t *info, void *context)
{
    static struct stack stack;
    Dl_info place;

    (void)number, (void)info;
    stack_take(&stack, walk_by_cfi, context);
    for (size_t i = 0; i < stack.depth; i++) {
        live_frame frame = stack.frames[i];

        if (frame & LIVE_PSEUDO)
            printf("%s ", frame == (LIVE_PSEUDO | LIVE_OMITTED) ? "gap" : "cut");
        else if (!dladdr((void *)(uintptr_t)((frame & LIVE_ADDRESS_MASK) - 1), &place))
            printf("generated ");
        else if (place.dli_sname && place.dli_sname[0] != '_')
            printf("%s ", place.dli_sname);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    stacks_init();
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    own_pid = getpid();
    finished();
    if (strcmp(argv[1], "hollow") == 0) {
        hollow_switch();
    } else if (strcmp(argv[1], "loop") == 0) {
        popping_loop();
    } else if (strcmp(argv[1], "large") == 0) {
        through(large_frame);
    } else if (strcmp(argv[1], "cold") == 0) {
        through(calls_gives_up);
    } else if (strcmp(argv[1], "signal") == 0) {
        interrupted();
    } else if (strcmp(argv[1], "from_generated") == 0) {
        enter(generate(1, with_record), frameless, NULL);
    } else if (strcmp(argv[1], "unloading") == 0) {
        modules_begin_unload(&own_modules);
        enter(generate(1, with_record), generate(2, without_record), stop);
        modules_end_unload(&own_modules);
        enter(generate(1, with_record), generate(2, without_record), stop);
    } else {
        for (int i = 0; i < 100; i++)
            enter(generate(1, i ? without_record : with_record), stop, NULL);
    }
    NO_TAIL_CALL();
    return 0;
}

#endif
