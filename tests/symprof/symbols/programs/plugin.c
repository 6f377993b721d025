/* WORK names the function that takes the time. */
#include <time.h>

__attribute__((noinline)) void WORK(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int i = 0; i < 100000; i++) {
        }
}

void run(void)
{
    WORK();
    __asm__ volatile("");
}
