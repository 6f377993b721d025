/* Waits in vfork and in posix_spawn, for children that must first open a FIFO.
 * Right profile: at least 0.3 s of elapsed time each in by_vfork and by_spawn. */
#include "harness/host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>

static char *arguments[] = {"true", NULL};

static void open_fifo_late(void)
{
    usleep(320000);
    REQUIRE(open("fifo", O_WRONLY) >= 0);
}

static NOINLINE void by_vfork(void)
{
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (pid == 0)
        _exit(open("fifo", O_RDONLY) < 0); /* NOLINT(clang-analyzer-unix.Vfork) */
    join_child(pid);
}

static NOINLINE void by_spawn(void)
{
    posix_spawn_file_actions_t actions;
    pid_t pid;

    REQUIRE(posix_spawn_file_actions_init(&actions) == 0);
    REQUIRE(posix_spawn_file_actions_addopen(&actions, 0, "fifo", O_RDONLY, 0) == 0);
    REQUIRE(posix_spawnp(&pid, arguments[0], &actions, NULL, arguments, environ) == 0);
    join_child(pid);
}

int main(void)
{
    REQUIRE(mkfifo("fifo", 0600) == 0);

    pid_t opener = start_child(open_fifo_late);
    by_vfork();
    join_child(opener);
    opener = start_child(open_fifo_late);
    by_spawn();
    join_child(opener);
    return verdict();
}
