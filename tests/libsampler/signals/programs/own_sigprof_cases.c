/* Usage: own_sigprof_cases CASE
 * Blocks, ignores and raises SIGPROF for its own ends, and starts other programs meanwhile.
 * Right profile: 0.05 s in work. */
#include "harness/host.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/signalfd.h>

static char *self;
static volatile sig_atomic_t deliveries;

static NOINLINE void work(void)
{
    BURN_MS(50);
}

static void count_delivery(int number)
{
    (void)number;
    deliveries++;
}

static void make_pending(int number)
{
    mask_one_signal(SIG_BLOCK, number);
    REQUIRE(raise(number) == 0);
}

static void expect_pending(int number)
{
    expect(is_blocked(number) && is_pending(number), "signal %d is not waiting", number);
    REQUIRE(signal(number, count_delivery) != SIG_ERR);
    mask_one_signal(SIG_UNBLOCK, number);
    expect(deliveries == 1, "signal %d came %d times", number, (int)deliveries);
}

/* The stages that a new program runs. */

static void is_still_pending(void)
{
    expect(!is_blocked(SIGSTKFLT) && !is_pending(SIGSTKFLT), "SIGSTKFLT has changed");
    expect_pending(SIGPROF);
}

static void is_only_blocked(void)
{
    expect(is_blocked(SIGPROF) && !is_pending(SIGPROF), "the child's SIGPROF is not just blocked");
    exit(broken_invariants);
}

static void is_still_ignored(void)
{
    expect(handler_of(SIGPROF) == SIG_IGN, "SIGPROF is no longer ignored");
    REQUIRE(raise(SIGPROF) == 0);
}

/* The cases. */

static void spawn_while_pending(void)
{
    pid_t child;

    make_pending(SIGPROF);
    REQUIRE(posix_spawn(&child, self, NULL, NULL, (char *[]){self, "is_only_blocked", NULL},
                        environ) == 0);
    join_child(child);
    expect_pending(SIGPROF);
}

static void system_while_pending(void)
{
    make_pending(SIGPROF);
    expect(system("true") == 0, "the shell failed"); /* NOLINT(cert-env33-c) */
    expect_pending(SIGPROF);
}

static void exec_while_pending(void)
{
    make_pending(SIGPROF);
    REQUIRE(execl(self, self, "is_still_pending", NULL) == 0);
}

static void bare_exec_while_pending(void)
{
    make_pending(SIGPROF);
    REQUIRE(execle(self, self, "is_still_pending", NULL, (char *[]){NULL}) == 0);
}

static void failed_exec_while_pending(void)
{
    make_pending(SIGPROF);
    REQUIRE(execl("/nonexistent", "nonexistent", NULL) == -1);
    expect_pending(SIGPROF);
}

static void system_while_ignored(void)
{
    REQUIRE(signal(SIGPROF, SIG_IGN) != SIG_ERR);
    expect(system("kill -PROF $$") == 0, "the shell was killed"); /* NOLINT(cert-env33-c) */
}

static void popen_while_ignored(void)
{
    REQUIRE(signal(SIGPROF, SIG_IGN) != SIG_ERR);
    FILE *shell = popen("kill -PROF $$", "r"); /* NOLINT(cert-env33-c) */
    expect(shell && pclose(shell) == 0, "the shell was killed");
}

static void *sleep_for_good(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void system_among_threads(void)
{
    start_thread(sleep_for_good, NULL);
    usleep(20000);
    system_while_ignored();
}

static void popen_among_threads(void)
{
    start_thread(sleep_for_good, NULL);
    usleep(20000);
    popen_while_ignored();
}

static void execveat_while_ignored(void)
{
    REQUIRE(signal(SIGPROF, SIG_IGN) != SIG_ERR);
    REQUIRE(execveat(AT_FDCWD, self, (char *[]){self, "is_still_ignored", NULL}, environ, 0) == 0);
}

static void fexecve_while_ignored(void)
{
    REQUIRE(signal(SIGPROF, SIG_IGN) != SIG_ERR);
    REQUIRE(fexecve(open(self, O_RDONLY), (char *[]){self, "is_still_ignored", NULL}, environ) ==
            0);
}

static void discard_by_ignoring(void)
{
    make_pending(SIGPROF);
    REQUIRE(signal(SIGPROF, SIG_IGN) != SIG_ERR);
    expect(!is_pending(SIGPROF), "ignoring SIGPROF did not discard it");
}

static void signal_parent(void)
{
    for (int i = 0; i < 10; i++) {
        usleep(10000);
        REQUIRE(kill(getppid(), SIGPROF) == 0);
    }
}

static void wait_for_signalling_child(void)
{
    int pipe_ends[2];

    REQUIRE(pipe(pipe_ends) == 0);
    pid_t child = start_child(signal_parent);
    close(pipe_ends[1]);
    expect(poll(&(struct pollfd){.fd = pipe_ends[0]}, 1, -1) == 1, "a wait was cut short");
    join_child(child);
}

static void wait_while_ignored(void)
{
    REQUIRE(signal(SIGPROF, SIG_IGN) != SIG_ERR);
    wait_for_signalling_child();
}

static void wait_while_blocked(void)
{
    mask_one_signal(SIG_BLOCK, SIGPROF);
    wait_for_signalling_child();
    expect_pending(SIGPROF);
}

static void use_sigstkflt(void)
{
    make_pending(SIGSTKFLT);
    expect(!is_blocked(SIGPROF) && !is_pending(SIGPROF), "SIGPROF has changed");
    expect_pending(SIGSTKFLT);
}

static void wait_for_sigstkflt(void)
{
    sigset_t wanted;

    make_pending(SIGSTKFLT);
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGSTKFLT);
    expect(sigwaitinfo(&wanted, NULL) == SIGSTKFLT && !is_pending(SIGSTKFLT), "no SIGSTKFLT came");
}

static void block_after_bare_fork(void)
{
    REQUIRE(signal(SIGPROF, count_delivery) != SIG_ERR);
    pid_t child = _Fork();
    if (child == 0) {
        REQUIRE(signal(SIGPROF, count_delivery) != SIG_ERR);
        make_pending(SIGPROF);
        expect_pending(SIGPROF);
        exit(broken_invariants);
    }
    join_child(child);
}

/* Returns with every signal blocked, and SIGPROF sent to this thread and in `wanted`. */
static void kill_own_thread(sigset_t *wanted, int *descriptor)
{
    sigfillset(wanted);
    REQUIRE(pthread_sigmask(SIG_BLOCK, wanted, NULL) == 0);
    sigemptyset(wanted);
    sigaddset(wanted, SIGPROF);
    if (descriptor)
        *descriptor = signalfd(-1, wanted, SFD_NONBLOCK);
    REQUIRE(pthread_kill(pthread_self(), SIGPROF) == 0);
}

static void wait_for_pthread_kill(void)
{
    sigset_t wanted;
    int number;

    kill_own_thread(&wanted, NULL);
    expect(sigwait(&wanted, &number) == 0 && number == SIGPROF, "another signal came");
}

static void read_pthread_kill(void)
{
    struct signalfd_siginfo info;
    sigset_t wanted;
    int descriptor;

    kill_own_thread(&wanted, &descriptor);
    expect(read(descriptor, &info, sizeof info) > 0 && info.ssi_signo == SIGPROF, "none came");
}

static const struct named_case cases[] = {
    {"is_still_pending", is_still_pending},
    {"is_only_blocked", is_only_blocked},
    {"is_still_ignored", is_still_ignored},
    {"spawn_while_pending", spawn_while_pending},
    {"system_while_pending", system_while_pending},
    {"exec_while_pending", exec_while_pending},
    {"bare_exec_while_pending", bare_exec_while_pending},
    {"failed_exec_while_pending", failed_exec_while_pending},
    {"system_while_ignored", system_while_ignored},
    {"popen_while_ignored", popen_while_ignored},
    {"system_among_threads", system_among_threads},
    {"popen_among_threads", popen_among_threads},
    {"execveat_while_ignored", execveat_while_ignored},
    {"fexecve_while_ignored", fexecve_while_ignored},
    {"discard_by_ignoring", discard_by_ignoring},
    {"wait_while_ignored", wait_while_ignored},
    {"wait_while_blocked", wait_while_blocked},
    {"use_sigstkflt", use_sigstkflt},
    {"wait_for_sigstkflt", wait_for_sigstkflt},
    {"block_after_bare_fork", block_after_bare_fork},
    {"wait_for_pthread_kill", wait_for_pthread_kill},
    {"read_pthread_kill", read_pthread_kill},
};

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    self = argv[0];
    if (strncmp(argv[1], "is_", 3) != 0)
        work();
    RUN_CASE(cases, argv[1]);
    return verdict();
}
