/* Usage: bare_children WAY [thread]
 * Makes children in a way that runs no fork handlers, from the main thread or another. Each works,
 * and ends in a different way.  Right profile: 0.1 s each in before_children and after_children. */
#include "harness/host.h"

#include <sched.h>
#include <sys/syscall.h>

enum { STACK_SIZE = 256 << 10, CHILD_STATUS = 7 };

enum ending { BY_EXEC, BY_UNDERSCORE_EXIT, BY_EXIT, AFTER_THREAD, AFTER_FORK, BY_THREAD_END };

static const struct way {
    const char *name;
    long flags;
    enum ending last_ending; /* what the C library allows after it */
} ways[] =
    {
        {"_Fork", 0, BY_THREAD_END},
        {"raw_fork", 0, BY_EXIT},
        {"clone", 0, BY_EXIT},
        {"clone_new_pid", CLONE_NEWPID, BY_EXIT},
        {"clone_vfork", CLONE_VM | CLONE_VFORK, BY_UNDERSCORE_EXIT},
        {"clone_vfork_new_pid", CLONE_VM | CLONE_VFORK | CLONE_NEWPID, BY_UNDERSCORE_EXIT},
        {"clone_shared_memory", CLONE_VM, BY_UNDERSCORE_EXIT},
},
  *way = ways;

static enum ending ending;

static void *work_briefly(void *unused)
{
    BURN_MS(10);
    return unused;
}

static int be_child(void *unused)
{
    work_briefly(unused);
    mask_one_signal(SIG_BLOCK, SIGUSR1);
    if (ending == BY_EXEC)
        execl("/bin/sh", "sh", "-c", "exit 7", NULL);
    if (ending == BY_UNDERSCORE_EXIT)
        _exit(CHILD_STATUS);
    if (ending == AFTER_THREAD)
        join_thread(start_thread(work_briefly, NULL));
    if (ending == AFTER_FORK && fork() > 0)
        wait(NULL);
    if (ending == BY_THREAD_END)
        pthread_exit(NULL);
    exit(CHILD_STATUS);
}

static pid_t make_child(void)
{
    pid_t pid;

    if (strcmp(way->name, "_Fork") == 0)
        pid = _Fork();
    else if (strcmp(way->name, "raw_fork") == 0)
        pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    else
        return clone(be_child, map_stack(STACK_SIZE) + STACK_SIZE, way->flags | SIGCHLD, NULL);
    if (pid == 0)
        be_child(NULL);
    return pid;
}

static void *make_children(void *unused)
{
    for (ending = BY_EXEC; ending <= way->last_ending; ending++) {
        int status = status_of(make_child());

        expect(status == W_EXITCODE(ending == BY_THREAD_END ? 0 : CHILD_STATUS, 0),
               "the child with ending %d had wait status %#x", ending, status);
    }
    return unused;
}

static NOINLINE void before_children(void)
{
    BURN_MS(100);
}

static NOINLINE void after_children(void)
{
    BURN_MS(100);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    while (strcmp(way->name, argv[1]) != 0)
        REQUIRE(++way < ways + COUNT(ways));
    before_children();
    if (argc > 2)
        join_thread(start_thread(make_children, NULL));
    else
        make_children(NULL);
    after_children();
    return verdict();
}
