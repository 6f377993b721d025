/* Stops in a signal handler, under a callback from the C library and a frame of variable size. */
#include "harness/host.h"

static NOINLINE void on_signal(int number)
{
    (void)number;
    raise(SIGSTOP);
    KEEP_FRAME();
}

static NOINLINE int compare(const void *left, const void *right)
{
    raise(SIGUSR1);
    return *(const int *)left - *(const int *)right;
}

static NOINLINE void sort_numbers(size_t count)
{
    int numbers[count];

    memset(numbers, 0, sizeof numbers);
    qsort(numbers, count, sizeof *numbers, compare);
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    (void)argv;
    signal(SIGUSR1, on_signal);
    sort_numbers(100 + (size_t)argc);
    KEEP_FRAME();
    return 0;
}
