#include "process/threads.h"

#include "clock/clock.h"
#include "process/signals.h"
#include "sigsafe/modules.h"

#include <errno.h>
#include <sys/mman.h>

struct recording *_Atomic running_recording;

static struct sampled_thread *map_record(void)
{
    const size_t stacks_size = ALTERNATE_STACK_SIZE + HANDLER_STACK_SIZE;
    size_t guard_size = program_layout.page_size;
    void *memory = NULL;

    if (sys_mmap(&memory, guard_size + stacks_size + sizeof(struct sampled_thread),
                 PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK,
                 -1) != 0)
        return NULL;
    SYS(SYS_mprotect, memory, guard_size, PROT_NONE);
    return (struct sampled_thread *)((char *)memory + guard_size + stacks_size);
}

static struct thread_slot *reserve_slot(void)
{
    for (unsigned i = 0; i < MAX_THREADS; i++) {
        int expected = SLOT_FREE;

        if (thread_slots[i].tid != SLOT_FREE ||
            !atomic_compare_exchange_strong(&thread_slots[i].tid, &expected, SLOT_RESERVED))
            continue;
        for (unsigned used = thread_slots_used; used <= i;) {
            if (atomic_compare_exchange_weak(&thread_slots_used, &used, i + 1))
                break;
        }
        return &thread_slots[i];
    }
    return NULL;
}

struct sampled_thread *thread_reserve(void)
{
    struct thread_slot *slot = reserve_slot();
    struct sampled_thread *thread = slot ? slot->thread : NULL;

    if (slot && !thread)
        slot->thread = thread = map_record();
    if (!thread) {
        struct recording *recording = running_recording;

        if (slot)
            slot->tid = SLOT_FREE;
        if (recording)
            recording->timer_errno = ENOMEM;
        return NULL;
    }
    thread->slot = slot;
    thread->is = (struct thread_identity){.perf_fd = -1};
    thread->sampling.recording = NULL;
    return thread;
}

void thread_unreserve(struct sampled_thread *thread)
{
    thread->slot->tid = SLOT_FREE;
}

void thread_claim(struct sampled_thread *thread)
{
    while (!thread_try_claim(thread))
        sys_pause_briefly();
}

static void attach(struct sampled_thread *thread, struct recording *recording)
{
    if (recording && !thread->sampling.recording && !thread->is.is_helper)
        clock_attach(thread, recording);
}

/* The tid is set before the recording is read, and start and stop set the recording before they
 * read the tids, so one side always sees the other. */
void thread_publish(struct sampled_thread *thread, int tid)
{
    thread_claim(thread);
    thread->is.tid = tid;
    thread->slot->tid = tid;
    attach(thread, running_recording);
    thread_release(thread);
}

void thread_retire(struct sampled_thread *thread, int tid)
{
    thread_claim(thread);
    if (thread->slot->tid == tid) {
        if (thread->sampling.recording)
            clock_detach(thread);
        thread->slot->tid = SLOT_FREE;
    }
    thread_release(thread);
}

struct sampled_thread *thread_with_tid(int tid, const struct sampled_thread *except)
{
    for (unsigned i = 0; i < thread_slots_used; i++) {
        if (thread_slots[i].tid == tid && thread_slots[i].thread != except)
            return thread_slots[i].thread;
    }
    return NULL;
}

void with_running_recording(void (*action)(struct recording *recording))
{
    struct sampled_thread *thread = current_thread;

    if (!thread || !running_recording)
        return;

    signal_bits mask = signals_block();
    thread_claim(thread);

    struct recording *recording = running_recording;
    if (recording)
        action(recording);
    thread_release(thread);
    signals_restore(mask);
}

static void set_recording_of_all(struct recording *recording)
{
    running_recording = recording;
    for (unsigned i = 0; i < thread_slots_used; i++) {
        if (thread_slots[i].tid <= SLOT_FREE)
            continue;

        struct sampled_thread *thread = thread_slots[i].thread;
        thread_claim(thread);
        if (thread_slots[i].tid > SLOT_FREE) {
            if (!recording && thread->sampling.recording)
                clock_detach(thread);
            attach(thread, recording);
        }
        thread_release(thread);
    }
}

void threads_attach_all(struct recording *recording)
{
    set_recording_of_all(recording);
}

void threads_detach_all(void)
{
    set_recording_of_all(NULL);
}

/* Timers and perf events are not inherited. Records are written only where they must be, since
 * each write copies a page. */
void threads_reset_after_fork(void)
{
    running_recording = NULL;
    for (unsigned i = 0; i < thread_slots_used; i++) {
        struct sampled_thread *thread = thread_slots[i].thread;

        thread_slots[i].tid = SLOT_FREE;
        if (thread && thread->is_claimed)
            thread_release(thread);
    }
    if (current_thread) {
        current_thread->sampling.recording = NULL;
        current_thread->slot->tid = current_thread->is.tid = sys_gettid();
    }
}
