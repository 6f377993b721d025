/* Calls getppid as a mark, and then makes one call of each kind that the library wraps. */
#include "harness/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static void do_nothing(int number)
{
    (void)number;
}

static void use_signals(void)
{
    const struct timespec no_wait = {0};
    stack_t stack;
    sigset_t all;

    sigfillset(&all);
    signal(SIGPROF, SIG_IGN);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = do_nothing, .sa_mask = all}, NULL);
    mask_one_signal(SIG_BLOCK, SIGPROF);
    pthread_kill(pthread_self(), SIGPROF);
    expect(is_pending(SIGPROF), "SIGPROF is not pending");
    ppoll(NULL, 0, &no_wait, &all);
    sigtimedwait(&all, NULL, &no_wait);
    signalfd(-1, &all, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {100, 0}}, NULL);
    sigaltstack(NULL, &stack);
}

static void start_programs(void)
{
    char *arguments[] = {"/nonexistent", NULL};
    pid_t child;

    execl(arguments[0], arguments[0], NULL);
    fexecve(-1, arguments, environ);
    posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ);
    expect(system("true") == 0, "the shell failed"); /* NOLINT(cert-env33-c) */
}

static void change_privileges(void)
{
    REQUIRE(setgid(getgid()) == 0 && setuid(getuid()) == 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    unshare(CLONE_FS);
    setns(-1, 0);
    expect(chroot("/nonexistent") == -1, "chroot succeeded");
}

int main(void)
{
    free(malloc(1));
    getppid();
    use_signals();
    start_programs();
    change_privileges();
    pthread_setname_np(pthread_self(), "renamed");
    dlclose(dlopen("libc.so.6", RTLD_NOW | RTLD_DEEPBIND));
    _exit(broken_invariants);
}
