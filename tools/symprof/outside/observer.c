#include "outside/observer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/sys.h"
#include "outside/lives.h"
#include "outside/permissions.h"
#include "outside/waiting.h"
#include "util/text.h"

enum {
    WORK_INTERVAL_NS = 20000000,
    SCAN_INTERVAL_NS = 50000000,
    /* A chore waits so many times as long as it took, however many threads there are. */
    RESTS_PER_READING = 50,
    RESTS_PER_ROUND = 3,
    RESTS_PER_SCAN = 20,
    /* Threads that are born during one pass over a process are met in the next. */
    ATTACHING_PASSES = 3,
    /* A thread tells its count just after its end. */
    LAST_WORDS_NS = 5000000,
};

struct observer {
    struct outside_options options;
    struct lives lives;
    int64_t next_reading_ns, next_scan_ns;
    struct rlimit file_limit; /* as it was, for the next command */
};

static int64_t now_ns(void)
{
    return sys_clock_ns(CLOCK_MONOTONIC);
}

static int64_t own_cpu_ns(void)
{
    return sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void leave_out_kernel(struct observer *observer, const struct error *why)
{
    if (observer->options.kernel)
        complain("kernel functions are left out: %s.", why->text);
    observer->options.kernel = false;
}

static bool prepare_events(struct observer *observer, struct error *error)
{
    struct lives *lives = &observer->lives;
    const struct counted_event *event = observer->options.event;
    struct error why;

    if (!may_use_perf(error) || (event && !may_count(event, error)))
        return false;
    lives->ledger.hides_kernel = !may_sample_kernel(&why);
    if (lives->ledger.hides_kernel) {
        lives->tally.common_facts.no_kernel_stacks = intern_format(
            "%s. A dynamically linked program that symprof record starts needs none of these",
            why.text);
        if (event)
            profile_add_comment(&lives->tally.profile,
                                intern_format("Counted in user code only: %s", why.text));
    }
    if (lives->ledger.hides_kernel ||
        (observer->options.kernel && !kernel_symbols_read(&lives->tally.kernel, &why)))
        leave_out_kernel(observer, &why);
    return lives->ledger.has_samples = events_prepare(&lives->events, &observer->options,
                                                      !lives->ledger.hides_kernel, error);
}

struct observer *observer_open(const struct outside_options *options, struct error *error)
{
    struct observer *observer = xcalloc(1, sizeof(*observer));
    struct lives *lives = &observer->lives;

    observer->options = *options;
    tally_begin(&lives->tally, &observer->options);
    lives->ledger =
        (struct ledger){.tally = &lives->tally, .period_ns = NS_PER_SECOND / options->frequency};
    getrlimit(RLIMIT_NOFILE, &observer->file_limit);
    if (prepare_events(observer, error))
        return observer;
    if (options->wall) {
        complain("only waiting gets stacks, and time on a core is " FRAME_NOT_SAMPLED ": %s.",
                 error->text);
        return observer;
    }
    observer_close(observer);
    return NULL;
}

/* Counts the threads that were new in `added`. */
static bool attach_threads(struct lives *lives, pid_t pid, bool from_exec, size_t *added,
                           struct error *error)
{
    pid_list threads = list_threads(pid);
    int cause = 0;

    for (size_t i = 0; !cause && i < threads.count; i++) {
        if (find_thread(&lives->tasks, threads.items[i]))
            continue;
        cause = events_open(&lives->events, threads.items[i], from_exec);
        if (!cause) {
            know_thread(lives, pid, threads.items[i], now_ns());
            ++*added;
        }
        cause = cause == ESRCH ? 0 : cause;
    }
    free(threads.items);
    return !cause || fail_to_open_event(pid, cause, error);
}

/* Opening its files takes a while, so that is over before any clock starts. */
static bool attach_process(struct lives *lives, pid_t pid, bool from_exec, struct error *error)
{
    struct traced_process *process = know_process(lives, pid, now_ns());
    bool ok = true;

    process->facts.monotonic_ns = now_ns();
    for (size_t pass = 0, added = 1; ok && added && pass < ATTACHING_PASSES; pass++) {
        added = 0;
        ok = attach_threads(lives, pid, from_exec, &added, error);
    }

    /* What a thread used before its turn came is not lost time. */
    int64_t cpu_ns = read_process_cpu_ns(pid);
    process->first_cpu_ns = process->cpu_ns = MAX(cpu_ns, process->cpu_ns);
    if (process->threads)
        read_mappings(&lives->tasks, process);
    else
        remove_process(&lives->tasks, process);
    return ok;
}

static bool attach_if_allowed(struct lives *lives, pid_t pid, bool from_exec, struct error *error)
{
    return may_inspect(pid, error) &&
           (!lives->tally.options->wall || may_read_threads(pid, error)) &&
           attach_process(lives, pid, from_exec, error);
}

static void attach_descendants(struct lives *lives, pid_t ancestor, bool tells_refusals)
{
    pid_t own = getpid();
    pid_list descendants = list_descendants(ancestor, &(pid_list){&own, 1, 1});
    struct error error;

    for (size_t i = 0; i < descendants.count; i++) {
        pid_t pid = descendants.items[i];

        if (!find_process(&lives->tasks, pid) && !attach_if_allowed(lives, pid, false, &error) &&
            tells_refusals && is_alive(pid))
            complain("a descendant is left out: %s.", error.text);
    }
    free(descendants.items);
}

bool observer_attach(struct observer *observer, pid_t pid, bool from_exec, struct error *error)
{
    struct lives *lives = &observer->lives;
    rlim_t most_files = observer->file_limit.rlim_max;

    if (find_process(&lives->tasks, pid))
        return true;
    if (!lives->root) {
        lives->root = pid;
        lives->awaits_exec = from_exec;
    }
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most_files, most_files});
    if (!attach_if_allowed(lives, pid, from_exec, error))
        return false;
    if (!find_process(&lives->tasks, pid))
        return fail(error, "process %d ended before it could be sampled", pid);
    if (!from_exec) {
        attach_descendants(lives, pid, false);
        attach_descendants(lives, pid, true);
    }
    return true;
}

/* Where there are no events at all, nothing tells of new threads, children and programs. */
static void look_for_news(struct lives *lives)
{
    struct error unused;

    for (size_t i = 0; i < lives->tasks.processes.count; i++) {
        struct traced_process *process = lives->tasks.processes.items[i];

        if (runs_another_program(process))
            change_program(lives, process, read_thread_name(process->pid, process->pid), now_ns());
        attach_threads(lives, process->pid, false, &(size_t){0}, &unused);
    }
    attach_descendants(lives, lives->root, false);
}

/* Learns from /proc what records would have told, had there been room for them. */
static void scan(struct observer *observer)
{
    struct tasks *tasks = &observer->lives.tasks;
    int64_t start_ns = own_cpu_ns();
    struct thread_times unused;

    if (!observer->lives.ledger.has_samples)
        look_for_news(&observer->lives);
    for (size_t i = 0; i < tasks->processes.count; i++)
        read_mappings(tasks, tasks->processes.items[i]);
    for (size_t i = 0; i < tasks->threads.count; i++) {
        struct traced_thread *thread = tasks->threads.items[i];

        if (!read_thread_times(thread->process->pid, thread->tid, &unused) ||
            (thread->tid == thread->process->pid && !is_alive(thread->tid)))
            end_thread(thread, now_ns());
    }
    observer->lives.lost_records = false;
    observer->next_scan_ns =
        now_ns() + MAX(SCAN_INTERVAL_NS, RESTS_PER_SCAN * (own_cpu_ns() - start_ns));
}

void observer_read_clocks(struct observer *observer)
{
    struct lives *lives = &observer->lives;
    int64_t start_ns = own_cpu_ns();

    if (!observer->options.event)
        ledger_read_clocks(&lives->tasks);
    if (!lives->root_end_ns) {
        int64_t children_cpu_ns = read_children_cpu_ns(lives->root);

        lives->children_cpu_ns = MAX(lives->children_cpu_ns, children_cpu_ns);
    }
    observer->next_reading_ns = now_ns() + RESTS_PER_READING * (own_cpu_ns() - start_ns);
}

/* At random, so that periodic work gets its true share. */
static int64_t rest_between_rounds(const struct observer *observer, int64_t cost_ns)
{
    int64_t period_ns = observer->lives.ledger.period_ns;

    return MAX(period_ns / 2 + random() % period_ns, RESTS_PER_ROUND * cost_ns);
}

double observer_work(struct observer *observer)
{
    struct lives *lives = &observer->lives;
    int64_t start_ns = now_ns(), start_cpu_ns = own_cpu_ns();
    bool is_wall = observer->options.wall;

    if (is_wall || start_ns >= observer->next_reading_ns)
        observer_read_clocks(observer);
    if (is_wall)
        confirm_held_locks(&lives->tasks);
    lives_catch_up(lives);
    for (size_t i = 0; i < lives->tasks.threads.count; i++)
        ledger_settle(&lives->ledger, lives->tasks.threads.items[i]);
    remove_ended(lives, start_ns - LAST_WORDS_NS);
    if ((lives->lost_records || lives->ledger.has_untold_loss || !lives->ledger.has_samples) &&
        start_ns >= observer->next_scan_ns)
        scan(observer);
    if (!is_wall)
        return WORK_INTERVAL_NS / 1e9;
    visit_threads(&lives->tasks, &lives->tally);
    return (double)rest_between_rounds(observer, own_cpu_ns() - start_cpu_ns) / 1e9;
}

struct target_news observer_news(const struct observer *observer)
{
    return (struct target_news){observer->lives.root_end_ns != 0, observer->lives.root_became};
}

const struct profile *observer_profile(struct observer *observer)
{
    struct lives *lives = &observer->lives;

    for (size_t i = 0; i < lives->tasks.processes.count; i++) {
        struct traced_process *process = lives->tasks.processes.items[i];

        if (process->facts.root == 1)
            tally_record_of(&lives->tally, process);
        tally_update_record(&lives->tally, process, END_OPEN, now_ns());
    }
    tally_complete(&lives->tally);
    return &lives->tally.profile;
}

static void end_all(struct lives *lives, int64_t end_ns)
{
    lives->detached_ns = end_ns;
    for (size_t i = 0; i < lives->tasks.threads.count; i++)
        end_thread(lives->tasks.threads.items[i], end_ns);
    remove_ended(lives, INT64_MAX);
}

/* Separate debug files are looked for under the processes' own roots too. */
static const char *list_roots(const struct code_files *files)
{
    const char *list = NULL;

    for (size_t i = 0; i < files->roots.count; i++)
        list = intern_format("%s%s/proc/self/fd/%d", intern(list), i ? ":" : "",
                             files->roots.items[i]);
    return list;
}

void observer_finish(struct observer *observer, struct profile *profile, const char **symbol_path)
{
    struct lives *lives = &observer->lives;

    observer_read_clocks(observer);

    int64_t end_ns = now_ns();
    lives_catch_up(lives);
    events_close(&lives->events);
    end_all(lives, end_ns);
    tally_complete(&lives->tally);
    *profile = lives->tally.profile;
    lives->tally.profile = (struct profile){0};
    *symbol_path = list_roots(&lives->tasks.files);
}

void observer_close(struct observer *observer)
{
    struct lives *lives = &observer->lives;

    events_close(&lives->events);
    end_all(lives, now_ns());
    tasks_release(&lives->tasks);
    tally_release(&lives->tally);
    free(lives->throttled.items);
    setrlimit(RLIMIT_NOFILE, &observer->file_limit);
    free(observer);
}
