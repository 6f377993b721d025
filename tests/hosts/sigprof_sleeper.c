/* Works under its own ITIMER_PROF beside two sleeping threads, one of which blocks SIGPROF. The
 * signals belong to the working thread, so neither may be woken.
 * With -DOLD_KERNEL only the one that blocks it is sure of that. The other gets some of the signals
 * even with no profiler, such as those of the ticks that find it on its way into the wait.
 * Build: cc -O2 -pthread sigprof_sleeper.c
 * Right profile: everything in work, 0.4 s. */
#include "harness/host.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/time.h>

static atomic_int finished, handled;

static void on_sigprof(int number)
{
    (void)number;
    handled++;
}

static void *doze(void *unused)
{
    int is_masked = is_blocked(SIGPROF);
    long interruptions = 0, allowed = 0;

    while (!finished)
        interruptions += poll(NULL, 0, 20) < 0;
#ifdef OLD_KERNEL
    allowed = is_masked ? 0 : handled / 2;
#endif
    expect(interruptions <= allowed, "the %s sleeper was woken %ld times",
           is_masked ? "masked" : "open", interruptions);
    return unused;
}

static NOINLINE void work(void)
{
    BURN_MS(400);
}

int main(void)
{
    struct itimerval often = {{0, 10000}, {0, 10000}}, never = {{0, 0}, {0, 0}};

    signal(SIGPROF, on_sigprof);
    pthread_t open_sleeper = start_thread(doze, NULL);
    mask_one_signal(SIG_BLOCK, SIGPROF);
    pthread_t masked_sleeper = start_thread(doze, NULL);
    mask_one_signal(SIG_UNBLOCK, SIGPROF);

    REQUIRE(setitimer(ITIMER_PROF, &often, NULL) == 0);
    work();
    REQUIRE(setitimer(ITIMER_PROF, &never, NULL) == 0);
    finished = 1;
    join_thread(open_sleeper);
    join_thread(masked_sleeper);
    expect(handled > 0, "the timer's signals never came");
    return verdict();
}
