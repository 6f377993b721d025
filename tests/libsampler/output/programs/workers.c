/* Usage: workers COUNT MICROSECONDS END [USER [ignore]]
 * Forks workers one after another, each of which works for that long and ends by the function END.
 * With USER it first becomes that user, as a daemon does, and may leave the workers to the kernel.
 */
#include "harness/host.h"

static NOINLINE void worker(double ms)
{
    FOR_CPU_MS (ms)
        SPIN(10000);
}

static void end_by(const char *name)
{
    if (strcmp(name, "_exit") == 0)
        _exit(0);
    if (strcmp(name, "_Exit") == 0)
        _Exit(0);
    if (strcmp(name, "quick_exit") == 0)
        quick_exit(0);
    REQUIRE(strcmp(name, "exit") == 0);
    exit(0);
}

int main(int argc, char **argv)
{
    long user = number_argument(argc, argv, 4, 0);
    int ignores_children = argc > 5;

    REQUIRE(argc > 3);
    if (user)
        REQUIRE(setgid(user) == 0 && setuid(user) == 0);
    if (ignores_children)
        REQUIRE(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    for (long left = number_argument(argc, argv, 1, 0); left > 0; left--) {
        pid_t pid = fork();

        if (pid == 0) {
            worker(number_argument(argc, argv, 2, 0) / 1e3);
            end_by(argv[3]);
        }
        if (ignores_children)
            REQUIRE(wait(NULL) == -1 && errno == ECHILD);
        else
            join_child(pid);
    }
    return verdict();
}
