/* Usage: overtaken_waits read|restarted_read|sigsuspend|ppoll
 * Ends thousands of waits with an alarm, so that a tick falls together with some of them. */
#include "harness/host.h"

#include <poll.h>
#include <sys/time.h>

static volatile sig_atomic_t alarms, was_restarted;
static int ends[2], must_restart;
static sigset_t none;

static int is_about_to_read(const ucontext_t *context)
{
#ifdef __x86_64__
    const greg_t *saved = context->uc_mcontext.gregs;

    /* The last system call left its return address in RCX. */
    return saved[REG_RCX] == saved[REG_RIP] + 2;
#else
    (void)context;
    return 0;
#endif
}

static void on_alarm(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    alarms++;
    was_restarted = is_about_to_read(context);
    REQUIRE(write(ends[1], "", 1) == 1);
}

/* Each returns whether the wait ended as it should. */
static int by_read(void)
{
    char byte;
    ssize_t size = read(ends[0], &byte, 1);

    if (size < 0)
        REQUIRE(errno == EINTR && read(ends[0], &byte, 1) == 1);
    return must_restart ? size == 1 : !was_restarted;
}

static int by_masked_wait(int is_poll)
{
    int waits = 0;
    char byte;

    for (; !alarms; waits++)
        REQUIRE((is_poll ? ppoll(NULL, 0, NULL, &none) : sigsuspend(&none)) < 0);
    REQUIRE(read(ends[0], &byte, 1) == 1);
    return waits == 1;
}

int main(int argc, char **argv)
{
    long rounds = 0, wrong = 0;

    REQUIRE(argc == 2 && pipe(ends) == 0 && sigemptyset(&none) == 0);
    must_restart = strcmp(argv[1], "restarted_read") == 0;

    int is_read = strstr(argv[1], "read") != NULL;
    const struct sigaction action = {.sa_sigaction = on_alarm,
                                     .sa_flags = SA_SIGINFO | (must_restart ? SA_RESTART : 0)};
    REQUIRE(sigaction(SIGALRM, &action, NULL) == 0);
    mask_one_signal(is_read ? SIG_UNBLOCK : SIG_BLOCK, SIGALRM);
    FOR_CPU_MS (150) {
        const struct itimerval soon = {.it_value = {0, 20 + rounds++ % 37}};

        alarms = 0;
        REQUIRE(setitimer(ITIMER_REAL, &soon, NULL) == 0);
        wrong += !(is_read ? by_read() : by_masked_wait(strcmp(argv[1], "ppoll") == 0));
    }
    expect(wrong == 0, "%ld of %ld waits ended wrongly", wrong, rounds);
    return verdict();
}
