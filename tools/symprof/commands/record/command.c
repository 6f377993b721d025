#include "commands/record/command.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

/* For descendants that are ending with the command, and between SIGTERM and SIGKILL. */
#define SETTLE_SECONDS 0.3
#define TERMINATE_SECONDS 3.0

struct supervisor {
    pid_t child; /* 0 once it has ended */
    sigset_t awaited;
    pid_list strangers; /* children from before our own exec, as in `2> >(tee log)` */
    bool saw_keyboard_interrupt;
    bool told_to_stop;
    struct outcome outcome;
    struct companion *companion;
};

static sigset_t awaited_signals(void)
{
    /* Job control stops and continues us along with the command, and faults are our own. */
    static const int left_alone[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV,
                                     SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP, SIGSYS};
    sigset_t signals;

    sigfillset(&signals);
    for (size_t i = 0; i < COUNT_OF(left_alone); i++)
        sigdelset(&signals, left_alone[i]);
    return signals;
}

static bool asks_to_stop(int number)
{
    struct sigaction action;

    /* Under nohup, a hangup is to change nothing. */
    return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
}

/* Returns 0, or the error that kept the command from starting. */
static int start_child(struct supervisor *supervisor, char **command)
{
    /* As symprof found them, for every run of the command. */
    static sigset_t inherited_mask;
    static sighandler_t inherited_handler = SIG_ERR;
    int channel[2], error = 0;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
        return errno;
    if (inherited_handler == SIG_ERR) {
        sigprocmask(SIG_BLOCK, &supervisor->awaited, &inherited_mask);
        /* An ignored SIGCHLD would discard the command's status. */
        inherited_handler = signal(SIGCHLD, SIG_DFL);
    }

    supervisor->child = fork();
    if (supervisor->child == 0) {
        /* It goes on when the parent has shut its end. */
        close(channel[0]);
        recv(channel[1], &error, 1, 0);
        signal(SIGCHLD, inherited_handler);
        sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
        execvp(command[0], command);
        error = errno;
        _exit(write(channel[1], &error, sizeof(error)) < 0);
    }
    if (supervisor->child < 0)
        error = errno;
    else if (supervisor->companion)
        supervisor->companion->before_exec(supervisor->companion, supervisor->child);
    shutdown(channel[0], SHUT_WR);
    close(channel[1]);
    if (read(channel[0], &error, sizeof(error)) < 0)
        error = errno;
    close(channel[0]);
    return error;
}

static void reap(struct supervisor *supervisor)
{
    struct outcome *outcome = &supervisor->outcome;
    int status;

    if (supervisor->companion)
        supervisor->companion->before_reaping(supervisor->companion);
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (WIFEXITED(status))
            ARRAY_PUSH(outcome->exited, pid);
        if (pid != supervisor->child)
            continue;
        supervisor->child = 0;
        outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        outcome->status =
            outcome->signal ? STATUS_SIGNAL_BASE + outcome->signal : WEXITSTATUS(status);
    }
}

static void forward(struct supervisor *supervisor, const siginfo_t *info)
{
    int number = info->si_signo;
    /* A terminal signals the whole foreground group, but hangs up on a session's leader alone. */
    bool from_terminal = info->si_code == SI_KERNEL &&
                         (number == SIGINT || number == SIGQUIT || number == SIGWINCH ||
                          (number == SIGHUP && getsid(0) != getpid()));

    supervisor->saw_keyboard_interrupt |= from_terminal && number == SIGINT;
    supervisor->outcome.was_interrupted |= asks_to_stop(number);
    if (!supervisor->child)
        supervisor->told_to_stop |= number == SIGINT || number == SIGTERM || number == SIGHUP;
    else if (from_terminal ? getpgid(supervisor->child) != getpgrp()
                           : info->si_pid != supervisor->child)
        kill(supervisor->child, number);
}

static size_t signal_descendants(const struct supervisor *supervisor, int number)
{
    pid_list descendants = list_descendants(getpid(), &supervisor->strangers);

    for (size_t i = 0; number && i < descendants.count; i++)
        kill(descendants.items[i], number);
    free(descendants.items);
    return descendants.count;
}

static bool command_ended(const struct supervisor *supervisor)
{
    return !supervisor->child;
}

static bool tree_ended(const struct supervisor *supervisor)
{
    return !supervisor->child && (supervisor->told_to_stop || !signal_descendants(supervisor, 0));
}

/* Forwards signals meanwhile. False if the time passes first. */
static bool wait_until(struct supervisor *supervisor, bool (*done)(const struct supervisor *),
                       double seconds)
{
    double deadline = monotonic_seconds() + seconds;
    struct companion *companion = supervisor->companion;

    for (bool has_news = true; !has_news || !done(supervisor);) {
        double left = deadline - monotonic_seconds();
        siginfo_t info;

        if (left <= 0)
            return done(supervisor);
        if (companion)
            left = fmin(left, companion->work(companion, &supervisor->strangers));

        struct timespec timeout = to_timespec(isinf(left) ? 0 : left);
        int number = sigtimedwait(&supervisor->awaited, &info, isinf(left) ? NULL : &timeout);
        has_news = number > 0;
        if (number == SIGCHLD)
            reap(supervisor);
        else if (number > 0)
            forward(supervisor, &info);
    }
    return true;
}

static void end_tree(struct supervisor *supervisor)
{
    struct outcome *outcome = &supervisor->outcome;
    bool was_running = supervisor->child;

    outcome->timed_out = true;
    signal_descendants(supervisor, SIGTERM);
    if (!wait_until(supervisor, tree_ended, TERMINATE_SECONDS))
        signal_descendants(supervisor, SIGKILL);
    wait_until(supervisor, command_ended, INFINITY);
    /* Dying of the signal that the user asked for is no failure. */
    if (was_running && (outcome->signal == SIGTERM || outcome->signal == SIGKILL))
        outcome->status = outcome->signal = 0;
}

struct outcome run_command(char **command, double duration, struct companion *companion)
{
    struct supervisor supervisor = {.awaited = awaited_signals(),
                                    .strangers = list_descendants(getpid(), &(pid_list){0}),
                                    .companion = companion};
    struct outcome *outcome = &supervisor.outcome;

    /* Orphans come to us, so that daemons stay in sight. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int error = start_child(&supervisor, command);
    if (error) {
        complain("cannot run %s: %s", command[0], strerror(error));
        outcome->status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    } else {
        outcome->started = true;
        if (duration == 0)
            wait_until(&supervisor, command_ended, INFINITY);
        else if (!wait_until(&supervisor, tree_ended, duration))
            end_tree(&supervisor);
        wait_until(&supervisor, tree_ended, SETTLE_SECONDS);
        outcome->left_running = signal_descendants(&supervisor, 0);
        outcome->by_keyboard = supervisor.saw_keyboard_interrupt && outcome->signal == SIGINT;
    }
    free(supervisor.strangers.items);
    return *outcome;
}

bool is_interrupt_pending(void)
{
    sigset_t pending;

    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (asks_to_stop(number) && sigismember(&pending, number) == 1)
            return true;
    return false;
}

void pass_on_interrupt(void)
{
    sigset_t interrupt;

    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    raise(SIGINT);
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}
