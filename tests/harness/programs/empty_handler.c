/* Preloaded, interrupts the main thread just as libsampler's clocks do, and does nothing: the
 * thread's CPU timer, and above the tick rate a perf clock for user time as well. */
#include "harness/host.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

static void do_nothing(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
}

static void start_thread_timer(long period_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    struct itimerspec schedule = {{0, period_ns}, {0, period_ns}};
    timer_t timer;

    event._sigev_un._tid = gettid();
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &schedule, NULL) == 0);
}

static void start_perf_clock(long period_ns)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = period_ns,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    struct f_owner_ex owner = {F_OWNER_TID, gettid()};
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    REQUIRE(fd >= 0 && fcntl(fd, F_SETSIG, SIGPROF) == 0 && fcntl(fd, F_SETOWN_EX, &owner) == 0);
    REQUIRE(fcntl(fd, F_SETFL, O_ASYNC) == 0);
}

__attribute__((constructor)) static void start_clocks(void)
{
    struct sigaction action = {.sa_sigaction = do_nothing, .sa_flags = SA_SIGINFO | SA_RESTART};
    const char *frequency = getenv("CPUPROFILE_FREQUENCY");
    struct timespec tick;

    sigfillset(&action.sa_mask);
    REQUIRE(frequency && sigaction(SIGPROF, &action, NULL) == 0);
    REQUIRE(clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0);

    long period_ns = 1000000000 / strtol(frequency, NULL, 10);
    start_thread_timer(period_ns);
    if (period_ns < tick.tv_nsec)
        start_perf_clock(period_ns);
}
