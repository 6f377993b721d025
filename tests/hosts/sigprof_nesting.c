/* Works deep in a recursion (argv[1] levels), where samples take long, while its own ITIMER_PROF
 * fires at every tick: first with no alternate stack, and then with one.
 * Build: cc -O2 sigprof_nesting.c
 * Right profile: everything in work, 0.5 s. */
#include "harness/host.h"

#include <sys/time.h>

enum { ALTERNATE_STACK_SIZE = 64 << 10 };

static volatile sig_atomic_t handled;

static void on_sigprof(int number)
{
    (void)number;
    handled++;
}

static NOINLINE void work(void)
{
    handled = 0;
    BURN_MS(250);
    expect(handled > 0, "the timer's signals never came");
}

static NOINLINE void descend(long levels)
{
    if (levels > 0)
        descend(levels - 1);
    else
        work();
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    struct itimerval often = {{0, 1000}, {0, 1000}}, never = {{0, 0}, {0, 0}};
    stack_t stack = {.ss_sp = map_stack(ALTERNATE_STACK_SIZE), .ss_size = ALTERNATE_STACK_SIZE};
    long levels = number_argument(argc, argv, 1, 600);

    signal(SIGPROF, on_sigprof);
    REQUIRE(setitimer(ITIMER_PROF, &often, NULL) == 0);
    descend(levels);
    REQUIRE(sigaltstack(&stack, NULL) == 0);
    descend(levels);
    REQUIRE(setitimer(ITIMER_PROF, &never, NULL) == 0);
    return verdict();
}
