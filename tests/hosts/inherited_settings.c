/* Starts copies of itself in every way, with and without its environment, while SIGPROF is free,
 * blocked or ignored. Each must inherit just that, and no timer, pending signal or descriptor.
 * Build: cc -O2 inherited_settings.c   (start it with only the standard descriptors)
 * Right profile: between_children 0.3 s; check_inheritance in the children, counted once. */
#include "harness/host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/time.h>

static const char self[] = "/proc/self/exe";

static pid_t by_fork(char **arguments, char **environment)
{
    pid_t pid = fork();

    if (pid == 0) {
        BURN_MS(5);
        _exit(execve(self, arguments, environment));
    }
    return pid;
}

static pid_t by_vfork(char **arguments, char **environment)
{
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (pid == 0) {
        execle(self, arguments[0], arguments[1], (char *)NULL, environment);
        _exit(1);
    }
    return pid;
}

static pid_t by_spawn(char **arguments, char **environment)
{
    pid_t pid;

    REQUIRE((errno = posix_spawn(&pid, self, NULL, NULL, arguments, environment)) == 0);
    return pid;
}

static NOINLINE void check_inheritance(const char *setting)
{
    struct itimerval timer;

    BURN_MS(12);
    for (int number = 1; number <= SIGSYS; number++) {
        int blocked = number == SIGPROF && strcmp(setting, "blocked") == 0;
        int ignored = number == SIGPROF && strcmp(setting, "ignored") == 0;

        expect(is_blocked(number) == blocked, "%s: signal %d is masked wrongly", setting, number);
        expect(handler_of(number) == (ignored ? SIG_IGN : SIG_DFL),
               "%s: signal %d has the wrong action", setting, number);
        expect(!is_pending(number), "%s: signal %d is pending", setting, number);
    }
    REQUIRE(getitimer(ITIMER_PROF, &timer) == 0);
    expect(!timerisset(&timer.it_value), "%s: ITIMER_PROF is running", setting);
    for (int fd = 3; fd < 1100; fd++)
        expect(fcntl(fd, F_GETFD) < 0, "%s: descriptor %d is open", setting, fd);
}

static NOINLINE void between_children(void)
{
    BURN_MS(100.0 / 3);
}

static void start_children(char *name, char *setting)
{
    pid_t (*const ways[])(char **, char **) = {by_fork, by_vfork, by_spawn};
    char *arguments[] = {name, setting, NULL}, *empty_environment[] = {NULL};

    for (size_t i = 0; i < COUNT(ways); i++) {
        join_child(ways[i](arguments, environ));
        join_child(ways[i](arguments, empty_environment));
        between_children();
    }
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        check_inheritance(argv[1]);
        return broken_invariants != 0;
    }
    for (int number = 1; number <= SIGSYS; number++)
        signal(number, SIG_DFL);

    start_children(argv[0], "free");
    mask_one_signal(SIG_BLOCK, SIGPROF);
    start_children(argv[0], "blocked");
    mask_one_signal(SIG_UNBLOCK, SIGPROF);
    signal(SIGPROF, SIG_IGN);
    start_children(argv[0], "ignored");
    return verdict();
}
