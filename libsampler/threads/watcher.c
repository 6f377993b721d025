#include "threads/watcher.h"

#include "base/descriptors.h"
#include "base/proc.h"
#include "base/process.h"
#include "base/sys.h"
#include "base/text.h"
#include "base/valgrind.h"
#include "signals/own_expiries.h"
#include "threads/credentials.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    STACK_SIZE = 128 * 1024,
    STACK_TOP = STACK_SIZE - 64, /* valgrind wants a new thread's SP inside a mapping */
    UPKEEP_PERIOD_NS = 20000000,
    UPKEEPS_PER_STATUS = 10, /* reading /proc at each would take 0.3% of a core */
};

static watcher_turn *_Atomic turns[WATCHER_DUTIES];
static void (*listener)(int error);

static void *stack;
static atomic_int tid;      /* stays after it has ended */
static atomic_int is_alive; /* the kernel clears it */
static atomic_bool should_end;
static atomic_int wake_ups;

/* The caller waits while `has_request` is set. */
static struct credentials requested;
static atomic_int has_request;

/* The watcher's own state. */
struct watch {
    int64_t due_ns[WATCHER_DUTIES];
    int64_t upkeep_ns;
    int upkeeps_until_status;
    int64_t reported_cpu_ns;
    struct credentials last_seen; /* in the host's first thread */
};

static void report_cpu_time(struct watch *watch)
{
    int64_t cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

    process_add_own_cpu_ns(cpu_ns - watch->reported_cpu_ns);
    watch->reported_cpu_ns = cpu_ns;
}

/* A host whose threads have all left by the bare system call must not live on in this one. */
static void end_if_host_has_ended(void)
{
    struct proc_stat stat = proc_stat_of(0);

    if (stat.state == 'Z' && stat.threads <= 2)
        SYS(SYS_exit, stat.exit_status >> 8 & 0xff);
}

/* libpsx changes credentials by signalling each thread in /proc, and waits until all have answered
 * or ended. This one cannot run the host's handler. */
static bool is_awaited(void)
{
    char status[8192];

    if (!sys_sigpending())
        return false;
    sys_read_text("/proc/thread-self/status", status, sizeof status);

    const char *own_signals = proc_status_field(status, "SigPnd:\t");
    return text_take_number(&own_signals, 16) != 0;
}

/* For the changes that no wrapper sees. */
static bool keep_up(struct watch *watch)
{
    struct credentials now = watch->last_seen;

    report_cpu_time(watch);
    if (is_awaited())
        return false;
    credentials_update_capabilities(sys_getpid(), &now);
    if (credentials_are_equal(&now, &watch->last_seen) && --watch->upkeeps_until_status > 0)
        return true;
    watch->upkeeps_until_status = UPKEEPS_PER_STATUS;
    if (!credentials_from_status("/proc/self/status", &now)) {
        end_if_host_has_ended();
        return true;
    }
    if (credentials_are_equal(&now, &watch->last_seen))
        return true;
    watch->last_seen = now;
    return credentials_assume(&now);
}

/* Returns when the next is due. A turn that overruns is followed by a rest, not by a hurry. */
static int64_t take_turn(watcher_turn *turn, int64_t due_ns)
{
    int64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);

    if (now_ns < due_ns)
        return due_ns;

    int64_t period_ns = turn(now_ns);
    now_ns = sys_clock_ns(CLOCK_MONOTONIC);
    return due_ns + period_ns > now_ns ? due_ns + period_ns : now_ns + period_ns;
}

/* Returns false if the watcher holds a privilege that the host has given up. */
static bool work_and_rest(struct watch *watch)
{
    int wake_ups_before = wake_ups;

    own_expiries_listen(stack, STACK_SIZE);
    if (has_request) {
        if (!credentials_assume(&requested))
            return false;
        has_request = false;
        sys_futex_wake(&has_request);
    }
    if (sys_clock_ns(CLOCK_MONOTONIC) >= watch->upkeep_ns) {
        if (!keep_up(watch))
            return false;
        watch->upkeep_ns = sys_clock_ns(CLOCK_MONOTONIC) + UPKEEP_PERIOD_NS;
    }

    /* The upkeep shares the duties' wake-ups where it can. */
    int64_t next_ns = watch->upkeep_ns + UPKEEP_PERIOD_NS;
    for (enum watcher_duty duty = 0; duty < WATCHER_DUTIES; duty++) {
        watcher_turn *turn = turns[duty];

        if (turn)
            watch->due_ns[duty] = take_turn(turn, watch->due_ns[duty]);
        if (turn && watch->due_ns[duty] < next_ns)
            next_ns = watch->due_ns[duty];
    }

    int64_t rest_ns = next_ns - sys_clock_ns(CLOCK_MONOTONIC);
    struct sys_time rest = sys_time_of(rest_ns);
    if (rest_ns > 0 && !should_end)
        sys_futex_wait(&wake_ups, wake_ups_before, &rest);
    return true;
}

static void watch_host(void *unused)
{
    struct watch watch = {0};

    (void)unused;
    tid = sys_gettid();
    valgrind_mute_thread(true);
    descriptors_detach();
    SYS(SYS_prctl, PR_SET_NAME, "libsampler");
    credentials_shed_for_exec();
    credentials_from_status("/proc/thread-self/status", &watch.last_seen);
    while (!should_end) {
        if (!work_and_rest(&watch)) {
            /* A caller who is waiting will start another. */
            if (!has_request)
                listener(0);
            break;
        }
    }
    report_cpu_time(&watch);
    valgrind_mute_thread(false);
}

static void wake(void)
{
    wake_ups++;
    sys_futex_wake(&wake_ups);
}

static int start(void)
{
    static struct arch_thread_block block;
    int error = stack ? 0 : sys_map_memory(&stack, STACK_SIZE);

    if (error)
        return error;
    should_end = false;
    has_request = false;
    is_alive = 1;

    signal_bits mask = sys_sigmask(SIG_BLOCK, ~(signal_bits)0);
    long result = arch_clone(THREAD_CLONE_FLAGS | CLONE_SETTLS, (char *)stack + STACK_TOP,
                             &is_alive, watch_host, NULL, arch_prepare_tls(&block));
    sys_sigmask(SIG_SETMASK, mask);
    if (result < 0) {
        is_alive = 0;
        return (int)result;
    }
    tid = (int)result;
    return 0;
}

void watcher_set_listener(void (*on_failure)(int error))
{
    listener = on_failure;
}

bool watcher_is_wanted(void)
{
    return turns[DUTY_SCAN] || turns[DUTY_WALL];
}

void watcher_set_duty(enum watcher_duty duty, watcher_turn *turn)
{
    turns[duty] = turn;
    if (!watcher_is_wanted())
        watcher_pause();
    else if (turn)
        watcher_resume();
}

void watcher_pause(void)
{
    if (!tid)
        return;
    should_end = true;
    wake();
    while (is_alive)
        sys_futex_wait(&is_alive, 1, NULL);
    /* The kernel reports the end a moment before the thread has left the process. */
    for (int i = 0; i < 1000 && SYS(SYS_tgkill, sys_getpid(), tid, 0) != -ESRCH; i++)
        sys_pause_briefly();
    tid = 0;
}

void watcher_resume(void)
{
    int error = watcher_is_wanted() && !is_alive ? start() : 0;

    if (error)
        listener(-error);
    wake();
}

void watcher_follow_caller(void)
{
    const struct sys_time patience = {0, 1000000};

    if (!is_alive)
        return;
    credentials_of_caller(&requested);
    has_request = true;
    wake();
    while (has_request && is_alive)
        sys_futex_wait(&has_request, true, &patience);
    /* One that has ended instead can be replaced by one that inherits them. */
    if (has_request) {
        watcher_pause();
        watcher_resume();
    }
}

bool watcher_has_tid(int other)
{
    return other == tid;
}

void watcher_reset_after_fork(void)
{
    for (enum watcher_duty duty = 0; duty < WATCHER_DUTIES; duty++)
        turns[duty] = NULL;
    tid = is_alive = 0;
}
