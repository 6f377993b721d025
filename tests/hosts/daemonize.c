/* Works, then forks a daemon (double fork, setsid, chdir, gives up root) that works and calls exit;
 * the daemon's directory must stay empty.  Build: cc -O2 daemonize.c
 * Right profile: launcher_work 0.3 s, counted once; daemon_work 0.7 s in the daemon's own profile.
 */
#include "harness/host.h"

#include <sys/prctl.h>

enum { NOBODY = 65534, WATCHDOG_SECONDS = 8 };

static NOINLINE void launcher_work(void)
{
    BURN_MS(300);
}

static NOINLINE void daemon_work(void)
{
    BURN_MS(700);
}

static void become_daemon(const char *directory)
{
    REQUIRE(setsid() > 0);

    pid_t pid = fork();
    REQUIRE(pid >= 0);
    if (pid > 0)
        _exit(0);

    alarm(WATCHDOG_SECONDS);
    REQUIRE(chdir(directory) == 0);
    if (geteuid() == 0 && chown(".", NOBODY, NOBODY) == 0)
        REQUIRE(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

int main(void)
{
    char directory[] = "daemonize.XXXXXX";
    int status, children = 0;

    launcher_work();
    REQUIRE(mkdtemp(directory) != NULL);
    /* The orphaned daemon comes back to this process, which can then see how it ended. */
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);

    pid_t pid = fork();
    REQUIRE(pid >= 0);
    if (pid == 0) {
        become_daemon(directory);
        daemon_work();
        exit(0);
    }

    while (wait(&status) > 0) {
        expect(status == 0, "a child ended with wait status %#x", status);
        children++;
    }
    expect(children == 2, "waited for %d children, not 2", children);
    expect(rmdir(directory) == 0, "the daemon's directory is not empty");
    return verdict();
}
