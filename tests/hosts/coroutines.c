/* Switches between coroutines on 4 KiB stacks of their own, which it keeps unmapping and replacing.
 * Build: cc -O2 coroutines.c -Wl,-z,now   (glibc)
 * Right profile: produce_item 2/3, called by producer; consume_item 1/3, called by consumer. */
#include "harness/host.h"

#include <ucontext.h>

enum { STACK_SIZE = 4096, ITEMS = 50, STEPS = 40000 };

static ucontext_t scheduler, contexts[2];
static long produced, consumed;

static NOINLINE void produce_item(void)
{
    SPIN(2L * STEPS);
    produced++;
}

static NOINLINE void consume_item(void)
{
    SPIN(STEPS);
    consumed++;
}

static void producer(void)
{
    for (int i = 0; i < ITEMS; i++) {
        produce_item();
        swapcontext(&contexts[0], &contexts[1]);
    }
}

static void consumer(void)
{
    for (;;) {
        consume_item();
        swapcontext(&contexts[1], &contexts[0]);
    }
}

static void prepare(ucontext_t *context, void (*body)(void))
{
    REQUIRE(getcontext(context) == 0);
    context->uc_stack = (stack_t){.ss_sp = map_stack(STACK_SIZE), .ss_size = STACK_SIZE};
    context->uc_link = &scheduler;
    makecontext(context, body, 0);
}

static NOINLINE void run_pipeline(void)
{
    prepare(&contexts[0], producer);
    prepare(&contexts[1], consumer);
    REQUIRE(swapcontext(&scheduler, &contexts[0]) == 0);
    for (size_t i = 0; i < COUNT(contexts); i++)
        unmap_stack(contexts[i].uc_stack.ss_sp, STACK_SIZE);
}

int main(void)
{
    FOR_CPU_MS (600)
        run_pipeline();
    expect(produced == consumed, "produced %ld items and consumed %ld", produced, consumed);
    return verdict();
}
