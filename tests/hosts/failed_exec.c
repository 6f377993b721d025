/* Tries to exec missing programs, itself and from vfork children that reset its signals first, and
 * works on after each failure.  Build: cc -O2 failed_exec.c
 * Right profile: a third each in before_attempts, after_failed_exec and after_vfork, as one run. */
#include "harness/host.h"

enum { SHARE_MS = 150 };

static void on_limit(int number)
{
    expect(0, "signal %d arrived from nowhere", number);
}

static NOINLINE void before_attempts(void)
{
    BURN_MS(SHARE_MS);
}

static NOINLINE void after_failed_exec(void)
{
    BURN_MS(SHARE_MS);
}

static NOINLINE void after_vfork(void)
{
    BURN_MS(SHARE_MS);
}

/* As shells and Python do: the child shares our memory, but has signal settings of its own. */
static NOINLINE pid_t spawn_missing_program(char **arguments)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    pid_t pid = vfork();

    if (pid == 0) {
        signal(SIGPROF, SIG_DFL);
        mask_one_signal(SIG_BLOCK, SIGPROF);
        execv(arguments[0], arguments);
        _exit(errno != ENOENT);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    return pid;
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_limit};
    char *arguments[] = {"./no such program", NULL};

    REQUIRE(sigaction(SIGPROF, &action, NULL) == 0);
    before_attempts();

    expect(execv(arguments[0], arguments) < 0 && errno == ENOENT, "execv: errno %d", errno);
    expect(execlp("no such program", "x", (char *)NULL) < 0, "execlp returned success");
    after_failed_exec();

    join_child(spawn_missing_program(arguments));
    expect(handler_of(SIGPROF) == on_limit, "the child changed its parent's handler");
    expect(!is_blocked(SIGPROF), "the child changed its parent's mask");
    after_vfork();
    return verdict();
}
