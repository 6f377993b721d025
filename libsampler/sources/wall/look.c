#include "sources/wall/look.h"

#include "sources/wall/held_locks.h"
#include "sources/wall/holders.h"
#include "sources/wall/readiness.h"
#include "unwind/own_code.h"

enum { NAME_CHECK_WALKS = 16, DELAY_CHECK_WALKS = 8 };

static void update_name(struct thread *thread, struct wall_thread *own)
{
    char line[LIVE_NAME_SIZE + 1] = {0};

    if (own->visits.walks++ % NAME_CHECK_WALKS != 0 &&
        own->ticker.context.version == thread->context_version)
        return;

    long length = task_read_file(folder_of(thread).path, "/comm", line, sizeof line);

    if (length > 0)
        line[length - 1] = '\0';
    context_set_name(&own->ticker.context, line);
}

static uint32_t tally_of(struct thread *thread, enum live_mode mode,
                         const struct wait_labels *labels)
{
    struct wall_thread *own = wall_thread_of(thread);
    live_frame unseen = LIVE_PSEUDO | LIVE_NOT_SAMPLED;
    const struct charge nothing_yet = {.frames = thread->depth ? thread->frames : &unseen,
                                       .depth = thread->depth ? thread->depth : 1,
                                       .thread = thread,
                                       .context = &own->ticker.context,
                                       .mode = mode,
                                       .labels = labels};

    return charge_time(&own->ticker.sampler->recording, &nothing_yet, WAITING_IF_NEED_BE);
}

/* Returns whether a dlclose got in the way. */
static bool walk_stack(struct thread *thread, const struct blocked_call *call,
                       struct wall_round *round)
{
    struct blocked_registers at = {call->pc, call->sp, call->arguments[0]};
    struct walk walk;

    walk_begin(&walk, own_code(),
               reader_of_source(&thread->stack, other_thread_memory_reset(&round->memory)),
               thread->frames, TRACE_WALK_LIMIT);
    trace_finish(&walk.trace, at.pc ? walk_blocked(&walk, at) : WALK_HIDDEN_REGISTERS);
    thread->depth = (uint32_t)walk.trace.depth;
    thread->mode = LIVE_MODE_KERNEL;
    return walk.met_unload;
}

bool look_at(struct thread *thread, struct wall_round *round)
{
    struct wall_thread *own = wall_thread_of(thread);
    struct task_folder folder = folder_of(thread);
    struct waiter waiter = {.task = folder.path, .frames = thread->frames, .modules = &own_modules};
    struct wait_labels labels;
    int64_t cpu_ns = cpu_ns_of(thread);

    if (cpu_ns != own->visits.cpu_ns || !own->visits.last_ran_ms)
        own->visits.last_ran_ms = milliseconds(round->now_ns);
    own->visits.cpu_ns = cpu_ns;
    if (task_is_running(folder.path, &waiter.call)) {
        if (!own->ticker.context.name[0])
            update_name(thread, own);
        return true;
    }
    own->visits.needs_new_walk = walk_stack(thread, &waiter.call, round);
    waiter.depth = thread->depth;
    waiter.memory = other_thread_memory_reset(&round->memory);
    own->wait = wait_of(&waiter);
    holders_update(thread, round);
    if (own->wait.kind == WAITS_FOR_CPU)
        return false;
    labels.length = 0;
    labels_add_wait(&labels, &own->wait, &own_modules);
    held_locks_label(thread, NEW_STACK, &labels);
    /* If it ran, the walk may have mixed two stacks, and the lock may have changed hands. */
    if (cpu_ns_of(thread) != own->visits.cpu_ns) {
        thread->depth = 0;
        return false;
    }
    update_name(thread, own);
    own->visits.tally = tally_of(thread, LIVE_MODE_BLOCKED, &labels);
    own->visits.tally_serial = own->ticker.context.serial;
    recording_mention_module(&own->ticker.sampler->recording, own->wait.futex.module);
    /* A thread that waits for a core only on waking is never met while it does. */
    if (own->visits.walks % DELAY_CHECK_WALKS == 2)
        readiness_check(thread, round);
    return true;
}

uint32_t tally_of_last_stack(struct thread *thread, enum wait_kind kind)
{
    struct wait_labels labels;

    labels.length = 0;
    labels_add_wait(&labels, &(struct wait){.kind = (uint8_t)kind}, NULL);
    held_locks_label(thread, LAST_STACK, &labels);
    if (kind != WAITS_FOR_CPU)
        return tally_of(thread, LIVE_MODE_BLOCKED, &labels);
    return tally_of(thread, thread->depth ? thread->mode : LIVE_MODE_UNKNOWN, &labels);
}
