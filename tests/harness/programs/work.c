/* Each marked store writes a constant of its own, by which tests find its instruction. */
#include "work.h"

volatile int sink;

static inline __attribute__((always_inline)) void middle(void)
{
    innermost();   /* middle calls */
    sink = 0x1002; /* in middle */
}

static __attribute__((noinline)) void helper(void)
{
    sink = 0x1003; /* in helper */
}

__attribute__((noinline)) void outer(void)
{
    middle(); /* outer calls */
    helper();
    sink = 0x1004; /* in outer */
}

int main(int argc, char **argv)
{
    outer(); /* main calls */
    return other(argc, argv[0]);
}
