/* Works on a stack of its own, far enough from any other that valgrind sees the switch. */
#include "harness/host.h"

#include <ucontext.h>

enum { STACK_SIZE = 256 << 10 };

static NOINLINE void coroutine(void)
{
    BURN_MS(500);
}

int main(void)
{
    static ucontext_t scheduler, context;

    REQUIRE(getcontext(&context) == 0);
    context.uc_stack = (stack_t){.ss_sp = map_stack(STACK_SIZE), .ss_size = STACK_SIZE};
    context.uc_link = &scheduler;
    makecontext(&context, coroutine, 0);
    REQUIRE(swapcontext(&scheduler, &context) == 0);
    return verdict();
}
