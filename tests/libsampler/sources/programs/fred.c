/* Shows the profiler's handler the registers of a processor with FRED, where SYSCALL leaves RCX and
 * R11 alone and does not fill them with the return address and the flags.  (x86-64)
 * Right profile: 0.5 s each in compute and read_zeros, the second in the kernel. */
#include "harness/host.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum { ROUNDS = 10, SLICE_MS = 50 };

static struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags, restorer, mask;
} theirs[NSIG];

static void hide_registers(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    greg_t rcx = registers[REG_RCX], r11 = registers[REG_R11];

    if (rcx == registers[REG_RIP])
        registers[REG_RCX] = registers[REG_R11] = 0;
    theirs[number].handler(number, info, context);
    registers[REG_RCX] = rcx;
    registers[REG_R11] = r11;
}

/* This program installs no handler, so any that there is belongs to the profiler. */
static int step_before_handlers(void)
{
    int count = 0;

    for (int number = 1; number < NSIG; number++) {
        struct kernel_action ours;

        REQUIRE(syscall(SYS_rt_sigaction, number, NULL, &ours, sizeof ours.mask) == 0);
        if (!is_catchable(number) || (uintptr_t)ours.handler <= (uintptr_t)SIG_IGN)
            continue;
        theirs[number] = ours;
        ours.handler = hide_registers;
        REQUIRE(syscall(SYS_rt_sigaction, number, &ours, NULL, sizeof ours.mask) == 0);
        count++;
    }
    return count;
}

static NOINLINE void compute(void)
{
    BURN_MS(SLICE_MS);
}

static NOINLINE void read_zeros(int fd)
{
    static char buffer[1 << 20];

    FOR_CPU_MS (SLICE_MS)
        REQUIRE(read(fd, buffer, sizeof buffer) == sizeof buffer);
}

int main(void)
{
    int fd = open("/dev/zero", O_RDONLY);

    expect(step_before_handlers() > 0, "no profiler has a handler");
    for (int i = 0; i < ROUNDS; i++) {
        compute();
        read_zeros(fd);
    }
    return verdict();
}
