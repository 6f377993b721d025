#include "outside/waiting.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/proc.h"
#include "base/sys.h"
#include "waits/futex.h"

enum {
    ATTEMPTS = 3,
    MAX_CYCLE = 64,
    /* Some programs use a mutex as a signal, which another thread than its holder unlocks. */
    SIGNALLING_NS = 1000000000,
};

static bool has_stayed(const struct traced_thread *thread)
{
    const struct thread_waiting *own = &thread->waiting;

    return own->is_blocked && !thread->end_ns &&
           thread->ledger.latest.cpu_ns <= own->times.cpu_ns &&
           own->tables_version == thread->process->space.tables_version;
}

/* A lock is named after the module whose data it is in, though no stack may have met that. */
static struct module_table *all_modules(struct address_space *space)
{
    struct module_table *modules = space_code(space).modules;

    for (size_t i = 0; i < space->regions.count; i++)
        if (space->regions.items[i].file && !space->regions.items[i].module)
            module_at(modules, (uintptr_t)space->regions.items[i].start);
    return modules;
}

/* Returns false if the thread ran meanwhile, so that two stacks may have been mixed. */
static bool look_at(struct tally *tally, struct traced_thread *thread)
{
    struct traced_process *process = thread->process;
    struct thread_waiting *own = &thread->waiting;
    char task[PROC_PATH_SIZE];
    struct thread_times before, after;
    struct live_memory memory;
    struct user_stack stack;
    struct waiter waiter = {.task = task, .frames = stack.frames};

    snprintf(task, sizeof(task), "/proc/%d/task/%d", process->pid, thread->tid);
    if (!read_thread_times(process->pid, thread->tid, &before) ||
        task_is_running(task, &waiter.call))
        return true;
    read_first_stack(process);
    waiter.modules = all_modules(&process->space);
    waiter.memory = live_memory_reset(&memory, thread->tid);
    if (process->program && code_file_is_foreign(process->program)) {
        keep_only_leaf(waiter.call.pc, &stack);
        waiter.call.number = NO_SYSTEM_CALL;
    } else {
        walk_blocked_thread(&process->space, waiter.memory, &waiter.call, &stack);
    }
    waiter.depth = stack.depth;

    struct wait wait = wait_of(&waiter);
    int64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);
    if (wait.kind == WAITS_FOR_CPU || !read_thread_times(process->pid, thread->tid, &after) ||
        after.cpu_ns != before.cpu_ns)
        return false;
    own->wait = wait;
    own->times = before;
    own->seen_ns = own->first_seen_ns = now_ns;
    own->is_blocked = true;
    own->tables_version = process->space.tables_version;
    own->stack = thread->last_stack = tally_stack(tally, process, &stack, (struct call_chain){0});
    if (own->wait.futex.module != LIVE_NO_MODULE)
        tally_mapping(tally,
                      space_region_at(
                          &process->space,
                          module_with_id(waiter.modules, own->wait.futex.module)->image.code_start)
                          ->file);
    return true;
}

/* A lock holds a tid of its process's own namespace. */
static struct traced_thread *thread_known_as(const struct tasks *tasks,
                                             const struct traced_process *process, int inner_tid)
{
    if (process->facts.inner_pid == process->pid || process->facts.inner_pid < 0)
        return find_thread(tasks, inner_tid);
    for (size_t i = 0; inner_tid && i < tasks->threads.count; i++) {
        struct traced_thread *thread = tasks->threads.items[i];

        if (thread->process != process)
            continue;
        if (!thread->waiting.inner_tid)
            thread->waiting.inner_tid = (pid_t)read_task_status(thread->tid).inner_tid;
        if (thread->waiting.inner_tid == inner_tid)
            return thread;
    }
    return NULL;
}

/* As we number it. In a static program all code may be the C library's, so structure proves less,
 * and only a thread that is known counts. */
static int find_holder(const struct tasks *tasks, const struct traced_thread *waiter)
{
    const struct traced_process *process = waiter->process;
    struct live_memory memory;

    if (!futex_shows_holder(waiter->waiting.wait.futex))
        return 0;

    int tid = futex_holder(waiter->waiting.wait.futex, live_memory_reset(&memory, waiter->tid));
    const struct traced_thread *holder = thread_known_as(tasks, process, tid);
    if (holder)
        return holder->tid;
    return process->facts.inner_pid == process->pid && process->program &&
                   !process->program->is_runtime
               ? tid
               : 0;
}

static void tell_holder(const struct tasks *tasks, const struct traced_thread *waiter)
{
    const struct wait *wait = &waiter->waiting.wait;
    struct traced_thread *holder = find_thread(tasks, waiter->waiting.holder);

    if (!holder || holder->process != waiter->process || wait->futex.type == FUTEX_OF_THREAD)
        return;

    struct thread_waiting *own = &holder->waiting;
    for (size_t i = 0; i < own->held_count; i++)
        if (futex_object(own->held[i]) == futex_object(wait->futex))
            return;
    if (own->held_count < COUNT_OF(own->held))
        own->held[own->held_count++] = wait->futex;
}

static void forget_held_locks(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->threads.count; i++)
        tasks->threads.items[i]->waiting.held_count = 0;
}

void confirm_held_locks(struct tasks *tasks)
{
    forget_held_locks(tasks);
    for (size_t i = 0; i < tasks->threads.count; i++) {
        struct traced_thread *thread = tasks->threads.items[i];
        int holder = thread->waiting.holder;

        if (has_stayed(thread) && holder && find_holder(tasks, thread) == holder)
            tell_holder(tasks, thread);
    }
}

/* The lowest tid in the circle, or 0. Threads that have stayed were all blocked at once. */
static int cycle_through(const struct tasks *tasks, const struct traced_thread *start)
{
    const struct traced_thread *thread = start;
    int lowest = start->tid;

    for (int length = 0; length < MAX_CYCLE; length++) {
        if (!thread || thread->end_ns || !thread->waiting.continues ||
            thread->waiting.wait.has_time_limit)
            return 0;
        lowest = MIN(lowest, thread->tid);
        if ((thread = find_thread(tasks, thread->waiting.holder)) == start)
            return lowest;
    }
    return 0;
}

static int64_t charge_wait(struct tally *tally, struct traced_thread *thread,
                           const struct wait *wait, uint32_t stack, int64_t weight, int64_t end_ns)
{
    int64_t period = tally->profile.period, *charged = &thread->waiting.charged_ns;

    if (weight <= 0)
        return 0;
    tally_charge(tally, &(struct charge){
                            .process = thread->process,
                            .thread = thread,
                            .stack = stack,
                            .wait = wait,
                            .count = (*charged + weight) / period - *charged / period,
                            .weight = weight,
                            .end_ns = end_ns,
                            .continues = thread->waiting.continues && wait->kind != WAITS_FOR_CPU,
                        });
    *charged += weight;
    return weight;
}

static void charge_readiness(struct tally *tally, struct traced_thread *thread, uint32_t stack,
                             struct thread_times times, int64_t end_ns)
{
    struct thread_waiting *own = &thread->waiting;

    own->ready_ns +=
        charge_wait(tally, thread, &(struct wait){.kind = WAITS_FOR_CPU}, stack,
                    times.ready_ns - thread->ledger.first.ready_ns - own->ready_ns, end_ns);
}

/* What is left of its life so far. That has the waits which no round saw, for which this one
 * stands.
 */
static int64_t blocked_ns(const struct traced_thread *thread, struct thread_times times,
                          int64_t now_ns)
{
    const struct thread_waiting *own = &thread->waiting;
    const struct thread_times *first = &thread->ledger.first;

    return now_ns - thread->start_ns - (times.cpu_ns - first->cpu_ns) -
           (times.ready_ns - first->ready_ns) - (own->charged_ns - own->ready_ns);
}

static void charge_round(struct tally *tally, struct traced_thread *thread)
{
    struct thread_waiting *own = &thread->waiting;
    struct thread_times times = own->is_blocked ? own->times : thread->ledger.latest;
    int64_t blocked = own->is_blocked ? MAX(blocked_ns(thread, times, own->seen_ns), 0) : 0;

    if (thread->last_stack != NO_ID)
        charge_readiness(tally, thread, thread->last_stack, times,
                         own->is_blocked ? own->seen_ns - blocked : thread->ledger.read_at_ns);
    charge_wait(tally, thread, &own->wait, own->stack, blocked, own->seen_ns);
}

static bool has_thread(const struct traced_process *process, pid_t tid)
{
    struct thread_times unused;

    return read_thread_times(process->pid, tid, &unused);
}

/* Each pair of a waiter and a holder is a sample of its own, and a thousand threads may pass one
 * lock around. So a waiter names its first few holders, and those who linger. */
static bool is_worth_naming(struct thread_waiting *own)
{
    for (size_t i = 0; !own->holder_lingers && i < COUNT_OF(own->named); i++) {
        if (!own->named[i] || own->named[i] == own->holder) {
            own->named[i] = own->holder;
            return true;
        }
    }
    return own->holder_lingers;
}

static void label_holder(const struct tasks *tasks, struct traced_thread *thread)
{
    struct thread_waiting *own = &thread->waiting;
    struct wait *wait = &own->wait;
    bool is_long = own->holder_lingers && own->seen_ns - own->first_seen_ns >= SIGNALLING_NS;
    /* The kernel hands a priority-inheriting lock to a waiter before that runs. */
    bool is_doubtful = own->holder == thread->tid && !is_long;

    wait->holder_is_gone =
        is_long && wait->futex.is_private && !has_thread(thread->process, own->holder);
    wait->cycle = is_doubtful ? 0 : cycle_through(tasks, thread);
    wait->holder =
        own->holder && !is_doubtful && (wait->cycle || is_worth_naming(own)) ? own->holder : 0;
}

static void visit(struct tasks *tasks, struct tally *tally, struct traced_thread *thread)
{
    struct thread_waiting *own = &thread->waiting;

    own->is_blocked = own->continues = has_stayed(thread);
    if (own->continues)
        own->seen_ns = thread->ledger.read_at_ns;
    for (int attempt = 0; !own->continues && attempt < ATTEMPTS && !look_at(tally, thread);
         attempt++)
        continue;

    int holder = own->is_blocked ? find_holder(tasks, thread) : 0;
    own->holder_lingers = own->continues && holder && holder == own->holder;
    own->holder = holder;
    tell_holder(tasks, thread);
}

void visit_threads(struct tasks *tasks, struct tally *tally)
{
    struct traced_thread **threads = tasks->threads.items;

    forget_held_locks(tasks);
    for (size_t i = 0; i < tasks->threads.count; i++)
        if (!threads[i]->end_ns)
            visit(tasks, tally, threads[i]);
    for (size_t i = 0; i < tasks->threads.count; i++) {
        if (!threads[i]->end_ns) {
            label_holder(tasks, threads[i]);
            charge_round(tally, threads[i]);
        }
    }
}

void close_waiting(struct tally *tally, struct traced_thread *thread)
{
    enum { RECENT_PERIODS = 4 };
    struct thread_waiting *own = &thread->waiting;
    uint32_t unseen = tally_bare_stack(tally, FRAME_NOT_SAMPLED);
    int64_t rest_ns = blocked_ns(thread, thread->ledger.latest, thread->end_ns);
    int64_t since_seen_ns = thread->end_ns - own->seen_ns;

    charge_readiness(tally, thread, thread->last_stack == NO_ID ? unseen : thread->last_stack,
                     thread->ledger.latest, thread->end_ns);
    /* Its last wait went on for some of the time since it was seen, and for no more. */
    if (own->tables_version == thread->process->space.tables_version &&
        (own->is_blocked || since_seen_ns < RECENT_PERIODS * tally->profile.period)) {
        int64_t last_ns = MIN(rest_ns, since_seen_ns);

        own->continues = own->is_blocked;
        rest_ns -=
            charge_wait(tally, thread, &own->wait, own->stack, last_ns, own->seen_ns + last_ns);
    }
    own->continues = false;
    own->held_count = 0;
    charge_wait(tally, thread, &(struct wait){.kind = WAITS_FOR_OTHER}, unseen, rest_ns,
                thread->end_ns);
}
