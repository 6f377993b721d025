/* Forks from a worker thread while the main thread is busy. Each of two children starts a thread
 * and forks a grandchild, which leaves by _exit.  Build: cc -O2 -pthread fork_tree.c
 * Right profile, over five processes: root_work, child_work, child_thread_work and grandchild_work
 * 0.2 s each, all counted once. */
#include "harness/host.h"

static NOINLINE void root_work(void)
{
    BURN_MS(100);
}

static NOINLINE void child_work(void)
{
    BURN_MS(100);
}

static NOINLINE void *child_thread_work(void *unused)
{
    BURN_MS(100);
    return unused;
}

static NOINLINE void grandchild_work(void)
{
    BURN_MS(100);
    _exit(0);
}

static void be_child(void)
{
    pthread_t helper = start_thread(child_thread_work, NULL);

    child_work();
    join_child(start_child(grandchild_work));
    join_thread(helper);
}

static void *fork_children(void *unused)
{
    pid_t first = start_child(be_child), second = start_child(be_child);

    join_child(first);
    join_child(second);
    return unused;
}

int main(void)
{
    root_work();
    pthread_t forker = start_thread(fork_children, NULL);
    root_work();
    join_thread(forker);
    return verdict();
}
