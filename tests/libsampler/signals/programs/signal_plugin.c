/* Changes every signal, as the start-up code of some runtimes does. */
#include <signal.h>

static void set_all(void (*action)(int))
{
    for (int number = 1; number < NSIG; number++)
        signal(number, action);
}

void reset_all(void)
{
    set_all(SIG_DFL);
}

void ignore_all(void)
{
    set_all(SIG_IGN);
}

void block_all(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, 0);
}
