#include "outside/lives.h"

#include <sys/param.h>

#include "outside/waiting.h"
#include "util/text.h"

struct throttling {
    uint64_t stream;
    int64_t since_ns;
};

static struct traced_process *start_process(struct lives *lives, pid_t pid,
                                            const struct traced_process *parent, int64_t now_ns)
{
    struct traced_process *process = add_process(&lives->tasks, pid, parent);

    if (!parent)
        lives->earlier_cpu_ns +=
            read_children_cpu_ns(pid) + (pid == lives->root ? 0 : process->first_cpu_ns);
    process->facts.monotonic_ns = now_ns;
    process->facts.root = pid == lives->root && !lives->root_end_ns ? 1 : -1;
    return process;
}

struct traced_process *know_process(struct lives *lives, pid_t pid, int64_t now_ns)
{
    struct traced_process *process = find_process(&lives->tasks, pid);

    if (!process) {
        process = start_process(lives, pid, NULL, now_ns);
        read_mappings(&lives->tasks, process);
    }
    return process;
}

struct traced_thread *know_thread(struct lives *lives, pid_t pid, pid_t tid, int64_t now_ns)
{
    struct traced_thread *thread = find_thread(&lives->tasks, tid);

    return thread ? thread
                  : add_thread(&lives->tasks, know_process(lives, pid, now_ns), tid, NULL, now_ns);
}

void end_thread(struct traced_thread *thread, int64_t time_ns)
{
    thread->end_ns = thread->end_ns ? thread->end_ns : time_ns;
}

static void close_thread(struct lives *lives, struct traced_thread *thread)
{
    struct traced_process *process = thread->process;
    bool is_time = !lives->tally.options->event;

    if (is_time)
        ledger_close_thread(&lives->ledger, thread);
    if (lives->tally.options->wall)
        close_waiting(&lives->tally, thread);
    process->end_ns = MAX(process->end_ns, thread->end_ns);
    remove_thread(&lives->tasks, thread);
    if (process->threads)
        return;
    if (is_time)
        ledger_close_process(&lives->ledger, process);
    if (process->facts.root == 1) {
        tally_record_of(&lives->tally, process)->child_cpu_ns =
            is_time ? MAX(lives->children_cpu_ns - lives->earlier_cpu_ns, 0) : -1;
        lives->root_end_ns = process->end_ns;
    }
    tally_update_record(&lives->tally, process,
                        process->end_ns == lives->detached_ns ? END_WENT_ON : END_NORMAL,
                        process->end_ns);
    remove_process(&lives->tasks, process);
}

void remove_ended(struct lives *lives, int64_t before_ns)
{
    for (size_t i = lives->tasks.threads.count; i-- > 0;) {
        struct traced_thread *thread = lives->tasks.threads.items[i];

        if (thread->end_ns && thread->end_ns < before_ns)
            close_thread(lives, thread);
    }
}

static void take_birth(struct lives *lives, const struct task_body *task, int64_t time_ns)
{
    struct traced_thread *known = find_thread(&lives->tasks, task->tid);

    if (known && known->end_ns)
        close_thread(lives, known);
    else if (known)
        return;

    struct traced_thread *creator = know_thread(lives, task->parent_pid, task->parent_tid, time_ns);
    struct traced_process *process = find_process(&lives->tasks, task->pid);
    add_thread(&lives->tasks,
               process ? process : start_process(lives, task->pid, creator->process, time_ns),
               task->tid, creator, time_ns);
}

/* All other threads end before an exec, and the one that calls it becomes the first. */
static void pass_on_first_id(struct lives *lives, struct traced_thread *first)
{
    for (size_t i = 0; i < lives->tasks.threads.count; i++) {
        struct traced_thread *heir = lives->tasks.threads.items[i];

        if (heir->process == first->process && !heir->end_ns) {
            close_thread(lives, first);
            renumber_thread(&lives->tasks, heir, heir->process->pid);
            return;
        }
    }
}

void change_program(struct lives *lives, struct traced_process *process, const char *name,
                    int64_t time_ns)
{
    if (process->facts.root == 1 && !lives->awaits_exec)
        lives->root_became = intern(name);
    lives->awaits_exec = false;

    struct traced_thread *thread = know_thread(lives, process->pid, process->pid, time_ns);
    thread->name = intern(name);
    thread->last_stack = NO_ID;
    thread->ledger.last_mode = NULL;
    tally_update_record(&lives->tally, process, END_EXEC, time_ns);
    begin_program(&lives->tasks, process, name);
    process->facts.monotonic_ns = time_ns;
}

static void take_exec(struct lives *lives, const struct name_body *task, int64_t time_ns)
{
    struct traced_thread *first = find_thread(&lives->tasks, task->pid);
    struct traced_process *process = know_process(lives, task->pid, time_ns);

    if (first && first->end_ns)
        pass_on_first_id(lives, first);
    change_program(lives, process, task->name, time_ns);
}

static void take_name(struct lives *lives, const struct perf_record *record)
{
    const struct name_body *task = (const void *)record->body;

    if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
        take_exec(lives, task, record->time_ns);
    know_thread(lives, task->pid, task->tid, record->time_ns)->name = intern(task->name);
}

static void take_sample(struct lives *lives, const struct perf_record *record)
{
    struct stack_sample sample = sample_of_record(record);
    bool is_time = !lives->tally.options->event;
    struct user_stack stack;

    /* A thread that is being torn down has no id any more. */
    if (sample.pid <= 0 || sample.tid <= 0)
        return;

    struct traced_thread *thread = know_thread(lives, sample.pid, sample.tid, record->time_ns);
    size_t heard = thread->heard.count;
    if (!hears_event(thread, cpu_of_event(&lives->events, record->id), record->id))
        return;
    thread->cpus_sampled_on += thread->heard.count - heard;
    read_first_stack(thread->process);
    thread->process->knows_stack |= !sample.is_in_kernel;
    walk_sample(&thread->process->space, &sample, &stack);
    thread->last_stack = tally_stack(&lives->tally, thread->process, &stack, sample.kernel);

    struct charge charge = {
        .process = thread->process,
        .thread = thread,
        .stack = thread->last_stack,
        .mode = sample.is_in_kernel ? MODE_KERNEL : MODE_USER,
        .count = 1,
        .weight = is_time ? ledger_weigh(&lives->ledger, thread, record->time_ns) : sample.period,
        .end_ns = record->time_ns,
    };
    lives->last_period = sample.period;
    thread->ledger.last_stack = charge.stack;
    thread->ledger.last_mode = charge.mode;
    tally_charge(&lives->tally, &charge);
}

static void take_count(struct lives *lives, const struct perf_record *record)
{
    const struct count_body *body = (const void *)record->body;
    struct traced_thread *thread = find_thread(&lives->tasks, body->tid);

    if (thread && hears_event(thread, cpu_of_event(&lives->events, record->id), record->id))
        thread->ledger.counted += (int64_t)body->count;
}

/* Other events than time have no clock to tell whose they were, so they go to the first process. */
static void charge_lost_events(struct lives *lives, const char *frame, int64_t samples)
{
    struct traced_process *root = find_process(&lives->tasks, lives->root);

    if (root && samples && lives->tally.options->event)
        tally_charge(&lives->tally,
                     &(struct charge){.process = root,
                                      .stack = tally_bare_stack(&lives->tally, frame),
                                      .weight = samples * MAX(lives->last_period, 1)});
}

static void take_loss(struct lives *lives, const struct loss_body *loss)
{
    lives->lost_records = true;
    lives->ledger.lost_ns += (int64_t)loss->count * lives->ledger.period_ns;
    charge_lost_events(lives, FRAME_BUFFER_FULL, (int64_t)loss->count);
}

/* The kernel pauses an event until its next tick, if it has had too many samples since the last. */
static void take_throttling(struct lives *lives, const struct perf_record *record)
{
    uint64_t stream = ((const struct throttle_body *)record->body)->stream;
    int64_t paused_ns = 0;

    for (size_t i = lives->throttled.count; i-- > 0;) {
        struct throttling *pause = &lives->throttled.items[i];
        int64_t length_ns = record->time_ns - pause->since_ns;

        if (pause->stream == stream || length_ns > LONGEST_TICK_NS) {
            paused_ns += pause->stream == stream ? length_ns : 0;
            *pause = lives->throttled.items[--lives->throttled.count];
        }
    }
    if (record->type == PERF_RECORD_THROTTLE)
        ARRAY_PUSH(lives->throttled, (struct throttling){stream, record->time_ns});
    paused_ns = MIN(paused_ns, LONGEST_TICK_NS);
    lives->ledger.throttled_ns += paused_ns;
    charge_lost_events(lives, FRAME_THROTTLED, paused_ns / lives->ledger.period_ns);
}

static void take_record(struct lives *lives, const struct perf_record *record)
{
    const struct task_body *task = (const void *)record->body;
    struct traced_thread *thread;
    struct mapped_range range;
    pid_t pid;

    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(lives, record);
        break;
    case PERF_RECORD_MMAP2:
        range = range_of_record(record, &pid);
        add_mapping(&lives->tasks, know_process(lives, pid, record->time_ns), &range);
        break;
    case PERF_RECORD_COMM:
        take_name(lives, record);
        break;
    case PERF_RECORD_FORK:
        take_birth(lives, task, record->time_ns);
        break;
    case PERF_RECORD_EXIT:
        if ((thread = find_thread(&lives->tasks, task->tid)))
            end_thread(thread, record->time_ns);
        break;
    case PERF_RECORD_READ:
        take_count(lives, record);
        break;
    case PERF_RECORD_LOST:
        take_loss(lives, (const void *)record->body);
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        take_throttling(lives, record);
        break;
    default:
        break;
    }
}

void lives_catch_up(struct lives *lives)
{
    struct rings *rings = &lives->events.rings;

    lives->ledger.has_untold_loss = rings_take(rings);
    for (size_t i = 0; i < rings->in_order.count; i++)
        take_record(lives, rings->in_order.items[i]);
}
