#include "process/watcher.h"

#include "clock/wall.h"
#include "process/proc_stat.h"
#include "process/signals.h"
#include "process/thread_life.h"
#include "process/thread_scan.h"
#include "process/threads.h"
#include "sigsafe/descriptors.h"
#include "sigsafe/hash.h"

#include <sys/prctl.h>

enum {
    SCAN_PERIOD_NS = 10000000,
    SCAN_NS_PER_THREAD = 100000, /* keeps scans of many threads to a small part of a core */
    UPKEEP_PERIOD_NS = 100000000,
    HELPER_THREADS = 2,
    FUTEX_WAIT_PRIVATE = 128,
    FUTEX_WAKE_PRIVATE = 129,
};

/* A watcher ends when this is no longer the number that it began with. */
static atomic_uint generation;

/* Returns the period until the next round, or 0 if no wall clock is running. */
static int64_t visit_threads(struct wall_round *round)
{
    struct recording *recording = running_recording;
    uint32_t count = 0;

    if (!recording || recording->clock != LIVE_CLOCK_WALL)
        return 0;
    for (unsigned i = 0; i < thread_slots_used; i++) {
        struct sampled_thread *thread = thread_slots[i].thread;

        if (thread_slots[i].tid <= SLOT_FREE || !thread)
            continue;
        count++;
        if (!wall_is_due(i, round))
            continue;
        /* Claims are brief, and giving up would favour the time between samples. */
        thread_claim(thread);
        if (thread_slots[i].tid > SLOT_FREE && thread->sampling.recording &&
            thread->sampling.recording->clock == LIVE_CLOCK_WALL)
            wall_visit(thread, round);
        thread_release(thread);
    }
    round->thread_count = count;
    round->number++;
    return recording->period_ns;
}

/* Once the first thread has left by pthread_exit, the process ends with its last thread. */
static bool host_has_ended(void)
{
    struct proc_stat stat = proc_stat_of(0);

    return stat.state == 'Z' && stat.threads <= 1 + HELPER_THREADS;
}

/* A steady beat would meet periodic work at the same point every time. */
static int64_t jittered(int64_t period_ns, int64_t now_ns)
{
    int64_t thousandths = 600 + (int64_t)((hash_add(0, (uint64_t)now_ns) >> 32) % 801);

    return period_ns * thousandths / 1000;
}

static void *watch(void *own_generation)
{

    unsigned mine = (unsigned)(uintptr_t)own_generation;
    struct wall_round round = {.now_ns = sys_clock_ns(CLOCK_MONOTONIC)};
    int64_t due_ns = round.now_ns, scan_ns = 0, upkeep_ns = due_ns + UPKEEP_PERIOD_NS;

    descriptors_detach();
    while (generation == mine) {
        int64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);

        if (!signal_roles.stand_in && running_recording && now_ns >= scan_ns) {
            threads_scan();
            scan_ns = now_ns + (int64_t)thread_slots_used * SCAN_NS_PER_THREAD;
        }
        if (now_ns >= upkeep_ns) {
            if (host_has_ended())
                break;
            with_running_recording(recording_refresh);
            upkeep_ns = now_ns + UPKEEP_PERIOD_NS;
        }
        round.since_last_ns = now_ns - round.now_ns;
        round.now_ns = now_ns;

        int64_t period_ns = visit_threads(&round);
        period_ns = period_ns ? jittered(period_ns, now_ns) : SCAN_PERIOD_NS;
        /* A round that overruns is followed by a rest, not by a hurry to catch up. */
        now_ns = sys_clock_ns(CLOCK_MONOTONIC);
        due_ns = due_ns + period_ns > now_ns ? due_ns + period_ns : now_ns + period_ns;

        struct sys_time rest = sys_time_of(due_ns - now_ns);
        SYS(SYS_futex, &generation, FUTEX_WAIT_PRIVATE, mine, &rest);
    }
    return NULL;
}

/* If a helper is the last thread, the C library runs exit in it, and the host's streams need their
 * descriptors for that. So the watcher's parent, which shares them, outlives it. */
static void *keep_watcher(void *own_generation)
{
    pthread_t watcher;

    SYS(SYS_prctl, PR_SET_NAME, "libsampler");
    if (thread_create_helper(&watcher, watch, own_generation) == 0)
        pthread_join(watcher, NULL);
    return NULL;
}

int watcher_start(void)
{
    pthread_t keeper;
    int error = thread_create_helper(&keeper, keep_watcher, (void *)(uintptr_t)++generation);

    if (!error)
        pthread_detach(keeper);
    return error;
}

void watcher_stop(void)
{
    generation++;
    SYS(SYS_futex, &generation, FUTEX_WAKE_PRIVATE, INT_MAX);
}
