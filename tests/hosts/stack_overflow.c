/* Overflows a stack of its own making again and again, recovers on an alternate stack, and then
 * disables and unmaps that stack.  Build: cc -O2 -pthread stack_overflow.c
 * Right profile: half each in recurse and after_recovery. */
#include "harness/host.h"

#include <setjmp.h>

enum { THREAD_STACK = 256 << 10, ALTERNATE_STACK = 64 << 10, SHARE_MS = 250 };

static sigjmp_buf recovery;

static void on_overflow(int number)
{
    siglongjmp(recovery, number);
}

static NOINLINE int recurse(int depth)
{
    volatile char frame[1024];

    frame[0] = 1;
    SPIN(5000);
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static NOINLINE void overflow_once(void)
{
    if (sigsetjmp(recovery, 1) == 0)
        expect(0, "an endless recursion returned %d", recurse(0));
}

static NOINLINE void after_recovery(void)
{
    BURN_MS(SHARE_MS);
}

static void *interpret(void *unused)
{
    stack_t alternate = {.ss_sp = map_stack(ALTERNATE_STACK), .ss_size = ALTERNATE_STACK};
    stack_t none = {.ss_flags = SS_DISABLE};

    REQUIRE(sigaltstack(&alternate, NULL) == 0);
    FOR_CPU_MS (SHARE_MS)
        overflow_once();
    REQUIRE(sigaltstack(&none, NULL) == 0);
    unmap_stack(alternate.ss_sp, ALTERNATE_STACK);
    after_recovery();
    return unused;
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_overflow, .sa_flags = SA_ONSTACK};
    char *stack = map_stack(THREAD_STACK);
    pthread_attr_t attributes;
    pthread_t thread;

    REQUIRE(sigaction(SIGSEGV, &action, NULL) == 0);
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstack(&attributes, stack, THREAD_STACK) == 0);
    REQUIRE((errno = pthread_create(&thread, &attributes, interpret, NULL)) == 0);
    join_thread(thread);
    unmap_stack(stack, THREAD_STACK);
    return verdict();
}
