/* Usage: other_stacks CASE [BYTES]
 * Runs on stacks other than a thread's own, in the ways that libraries of coroutines do. */
#include "harness/host.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <ucontext.h>

static size_t stack_size;
static sigjmp_buf in_handler, in_maker;
static char *volatile found_at;

static void enter_later(int number)
{
    volatile long marks[16];

    for (size_t i = 0; i < COUNT(marks); i++)
        marks[i] = number;
    if (!sigsetjmp(in_handler, 0))
        return;
    for (size_t i = 0; i < COUNT(marks); i++)
        expect(marks[i] == SIGUSR1, "the handler's frame was overwritten");
    found_at = __builtin_frame_address(0);
    siglongjmp(in_maker, 1);
}

static NOINLINE void make_by_signal(char *stack)
{
    stack_t alternate = {.ss_sp = stack, .ss_size = stack_size};
    sigset_t all_but_one;

    sigfillset(&all_but_one);
    sigdelset(&all_but_one, SIGUSR1);
    REQUIRE(sigaltstack(&alternate, NULL) == 0 && raise(SIGUSR1) == 0);
    sigsuspend(&all_but_one);
    SPIN(2000);
    REQUIRE(sigaltstack(NULL, &alternate) == 0 && alternate.ss_sp == stack);
    alternate.ss_flags = SS_DISABLE;
    REQUIRE(sigaltstack(&alternate, NULL) == 0);
    if (!sigsetjmp(in_maker, 0))
        siglongjmp(in_handler, 1);
    expect((size_t)(found_at - stack) < stack_size, "the coroutine is not on its own stack");
}

static void made_by_signal(void)
{
    const struct sigaction action = {.sa_handler = enter_later, .sa_flags = SA_ONSTACK};
    char *stack = map_stack(stack_size);

    mask_one_signal(SIG_BLOCK, SIGUSR1);
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    FOR_CPU_MS (200) {
        if (!broken_invariants)
            make_by_signal(stack);
    }
}

static void run_on_new_stack(void (*body)(void))
{
    ucontext_t caller, callee;
    char *stack = map_stack(stack_size);

    REQUIRE(getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = stack_size};
    callee.uc_link = &caller;
    makecontext(&callee, body, 0);
    REQUIRE(swapcontext(&caller, &callee) == 0);
    unmap_stack(stack, stack_size);
}

static void doze(void)
{
    usleep(10);
    KEEP_FRAME();
}

static void freed_after_a_wait(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    FOR_CPU_MS (500)
        run_on_new_stack(doze);
}

static void leave(void)
{
    exit(0);
}

static void left_by_exit(void)
{
    BURN_MS(50);
    verdict();
    run_on_new_stack(leave);
}

static atomic_int is_done;

static void try_exec(int number)
{
    (void)number;
    execl("/nonexistent", "nonexistent", NULL);
}

static void *change_group(void *unused)
{
    while (!is_done)
        REQUIRE(setegid(getegid()) == 0 && usleep(50) <= 0);
    return unused;
}

/* The C library signals every thread for setegid. */
static void interrupted_by_libc(void)
{
    const stack_t alternate = {.ss_sp = map_stack(stack_size), .ss_size = stack_size};
    const struct sigaction action = {.sa_handler = try_exec, .sa_flags = SA_ONSTACK};

    REQUIRE(sigaltstack(&alternate, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);

    pthread_t changer = start_thread(change_group, NULL);
    FOR_CPU_MS (200)
        raise(SIGUSR1);
    is_done = 1;
    join_thread(changer);
}

static const struct named_case cases[] = {
    {"made_by_signal", made_by_signal},
    {"freed_after_a_wait", freed_after_a_wait},
    {"left_by_exit", left_by_exit},
    {"interrupted_by_libc", interrupted_by_libc},
};

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    stack_size = (size_t)number_argument(argc, argv, 2, 1 << 17);
    RUN_CASE(cases, argv[1]);
    return verdict();
}
