/* Forks from a signal handler that interrupts calls to sigaction, and by _Fork and the raw system
 * call, which run no fork handlers.  Build: cc -O2 fork_in_handler.c   (glibc 2.34 or later)
 * Right profile: parent_work 0.2 s, counted once; the children's work may be absent. */
#include "harness/host.h"

#include <sys/syscall.h>

enum { HANDLER_FORKS = 30 };

static volatile sig_atomic_t forks;

static void on_alarm(int number)
{
    pid_t pid = fork();

    if (pid == 0)
        _exit(handler_of(number) != on_alarm);
    join_child(pid);
    forks++;
}

static NOINLINE void parent_work(void)
{
    BURN_MS(100);
}

static void *child_work(void *unused)
{
    BURN_MS(20);
    return unused;
}

static NOINLINE void work_if_child(pid_t pid, int in_thread)
{
    if (pid == 0) {
        child_work(NULL);
        if (in_thread)
            join_thread(start_thread(child_work, NULL));
        exit(0);
    }
    join_child(pid);
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_alarm, .sa_flags = SA_RESTART};

    parent_work();
    REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
    for (int round = 0; round < HANDLER_FORKS; round++) {
        ualarm(500, 0);
        while (forks == round)
            signal(SIGPROF, SIG_IGN);
    }
    work_if_child(_Fork(), 1);
    work_if_child((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0), 0);
    parent_work();
    return verdict();
}
