/* Usage: stress SECONDS SLEEPERS
 * Beside that many sleeping threads, others race to start, flush and stop profiles, make threads,
 * fork, and reload a library. Afterwards nothing may have leaked, and last.prof must be right:
 * 0.2 s in after_the_storm. */
#include "harness/host.h"

#include <dlfcn.h>
#include <poll.h>
#include <sampler.h>
#include <stdatomic.h>

enum { SLEEPER_STACK = 64 << 10, CHILD_WATCHDOG_SECONDS = 60 };

struct churn {
    void (*turn)(unsigned random);
    pthread_t thread;
    long turns;
};

static atomic_int finished;
static int wakeup[2];

static void *work_briefly(void *unused)
{
    ProfilerSetLabel("task", "brief");
    BURN_MS(0.3);
    return unused;
}

static void control_profiles(unsigned random)
{
    struct ProfilerState state;

    if (random % 8 == 0)
        ProfilerStop();
    else if (random % 8 == 1)
        ProfilerFlush();
    else
        ProfilerStart(random % 2 ? "odd.prof" : "even.prof");
    ProfilerGetCurrentState(&state);
    expect(state.enabled == (state.profile_name[0] != 0), "the state is torn");
    BURN_MS(random % 3);
}

static void make_threads(unsigned random)
{
    pthread_t thread = start_thread(work_briefly, NULL);

    if (random % 4 == 0)
        pthread_cancel(thread);
    join_thread(thread);
}

/* A child inherits whatever the other threads held at that moment. */
static void use_api_in_child(void)
{
    alarm(CHILD_WATCHDOG_SECONDS);
    BURN_MS(1);
    ProfilerFlush();
    ProfilerStop();
    int has_started = ProfilerStart("child.prof");
    expect(has_started, "a child could not start a profile (errno %d)", errno);
    ProfilerStop();
    _exit(broken_invariants != 0);
}

static void make_children(unsigned random)
{
    if (random % 4 == 0)
        expect(system("exit 0") == 0, "a shell failed"); /* NOLINT(cert-env33-c) */
    else
        join_child(start_child(use_api_in_child));
}

static void reload_library(unsigned random)
{
    void *library = dlopen(random % 2 ? "libresolv.so.2" : "libm.so.6", RTLD_NOW);

    REQUIRE(library != NULL && dlclose(library) == 0);
}

static void *churn_until_finished(void *argument)
{
    struct churn *churn = argument;

    for (unsigned seed = (uintptr_t)churn; !finished; churn->turns++)
        churn->turn(rand_r(&seed) >> 8);
    return NULL;
}

static void *sleep_until_woken(void *unused)
{
    struct pollfd watch = {.fd = wakeup[0], .events = POLLIN};

    work_briefly(NULL);
    expect(poll(&watch, 1, -1) == 1, "a sleeper was interrupted");
    return unused;
}

static void storm(long seconds, long sleeper_count)
{
    struct churn churns[] = {{.turn = control_profiles},
                             {.turn = control_profiles},
                             {.turn = make_threads},
                             {.turn = make_children},
                             {.turn = reload_library}};
    pthread_t sleepers[sleeper_count + 1];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, SLEEPER_STACK);
    REQUIRE(pipe(wakeup) == 0);
    for (size_t i = 0; i < COUNT(churns); i++)
        churns[i].thread = start_thread(churn_until_finished, &churns[i]);
    for (long i = 0; i < sleeper_count; i++)
        REQUIRE((errno = pthread_create(&sleepers[i], &small, sleep_until_woken, NULL)) == 0);

    expect(sleep(seconds) == 0, "the main thread was interrupted");
    finished = 1;
    close(wakeup[1]);
    for (size_t i = 0; i < COUNT(churns); i++) {
        join_thread(churns[i].thread);
        expect(churns[i].turns > 0, "churn %zu never had a turn", i);
    }
    for (long i = 0; i < sleeper_count; i++)
        join_thread(sleepers[i]);
    close(wakeup[0]);
}

static int count_lines(const char *path, const char *holding)
{
    FILE *file = fopen(path, "r");
    char line[4096];
    int count = 0;

    while (file && fgets(line, sizeof line, file))
        count += strstr(line, holding) != NULL;
    if (file)
        fclose(file);
    return count;
}

static void expect_no_leaks(void)
{
    int timers = count_lines("/proc/self/timers", "ID:");
    int events = count_lines("/proc/self/maps", "perf_event");
    /* A heap profile runs on to the end. */
    int stores = count_lines("/proc/self/maps", ".live") - count_lines("/proc/self/maps", ".heap.");

    expect(timers <= 1 && events <= 1, "%d timers and %d perf events remain", timers, events);
    expect(stores == 0, "%d live files remain mapped", stores);
    expect(dup(STDOUT_FILENO) == 3, "a descriptor remains open");
}

static NOINLINE void after_the_storm(void)
{
    BURN_MS(200);
}

int main(int argc, char **argv)
{
    /* system() would have its SIGCHLD wake the sleepers, which docs/limits.md warns of. */
    mask_one_signal(SIG_BLOCK, SIGCHLD);
    storm(number_argument(argc, argv, 1, 2), number_argument(argc, argv, 2, 1000));
    ProfilerStop();
    expect_no_leaks();

    expect(ProfilerStart("last.prof"), "the last profile did not start");
    after_the_storm();
    ProfilerStop();
    return verdict();
}
