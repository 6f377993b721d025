#include "threads/registry.h"

#include "base/descriptors.h"
#include "threads/record_memory.h"

enum { SLOT_FREE = 0, SLOT_RESERVED = -1 };

struct slot {
    atomic_int tid;
    atomic_uint alternate_stack_size; /* of the record, or 0 while there is none */
    struct thread *_Atomic thread;
};

__thread struct thread *current_thread SIGNAL_SAFE_TLS;

static struct slot slots[MAX_THREADS];
static atomic_uint slots_used;
static const struct thread_client *_Atomic clients[THREAD_PARTS];
static atomic_uint refusals;

enum { EARLIER_TIDS = 4 };

static const struct thread *forked_thread;
static int earlier_tids[EARLIER_TIDS];
static unsigned forks;

/* A client that is being stopped is no longer in `clients`, but must still detach its threads. */
static const struct thread_client *_Atomic last_clients[THREAD_PARTS];

static atomic_bool all_have_fragile_waits;

static bool try_reserve(struct slot *slot, uint32_t alternate_stack_size)
{
    int expected = SLOT_FREE;
    uint32_t size = slot->alternate_stack_size;

    return slot->tid == SLOT_FREE && (!size || size >= alternate_stack_size) &&
           atomic_compare_exchange_strong(&slot->tid, &expected, SLOT_RESERVED);
}

static struct slot *reserve_slot(uint32_t alternate_stack_size)
{
    for (unsigned i = 0; i < MAX_THREADS; i++) {
        if (!try_reserve(&slots[i], alternate_stack_size))
            continue;
        for (unsigned used = slots_used; used <= i;) {
            if (atomic_compare_exchange_weak(&slots_used, &used, i + 1))
                break;
        }
        return &slots[i];
    }
    return NULL;
}

static void clear_parts(struct thread *thread)
{
    thread->attached_parts = 0;
    __builtin_memset(thread->parts, 0, sizeof thread->parts);
}

struct thread *thread_reserve(size_t stack_size)
{
    uint32_t alternate_stack_size = alternate_stack_size_for(stack_size);
    struct slot *slot = reserve_slot(alternate_stack_size);
    struct thread *thread = slot ? slot->thread : NULL;

    if (slot && !thread && (thread = map_thread_record(alternate_stack_size))) {
        thread->slot = (unsigned)(slot - slots);
        slot->alternate_stack_size = alternate_stack_size;
        slot->thread = thread;
    }
    if (!thread) {
        if (slot)
            slot->tid = SLOT_FREE;
        refusals++;
        return NULL;
    }
    thread->label_count = 0;
    thread->depth = 0;
    thread->labels_are_changing = thread->predates_signal = false;
    thread->has_fragile_waits = all_have_fragile_waits;
    thread->is_foreign = thread->has_deferred_exit = false;
    thread->stack = (struct stack_extent){0};
    thread->displaced_altstack = (stack_t){0};
    thread->start = (struct thread_start){0};
    descriptors_add_users(1);
    return thread;
}

void thread_unreserve(struct thread *thread)
{
    descriptors_add_users(-1);
    slots[thread->slot].tid = SLOT_FREE;
}

unsigned threads_refused(void)
{
    return refusals;
}

void threads_assume_fragile_waits(void)
{
    all_have_fragile_waits = true;
    for (unsigned i = 0; i < slots_used; i++) {
        if (slots[i].thread)
            slots[i].thread->has_fragile_waits = true;
    }
}

static void attach(struct thread *thread, const struct thread_client *client)
{
    if (client && !thread_is_attached(thread, client->part)) {
        thread->attached_parts |= 1 << client->part;
        client->attach(thread);
    }
}

static void detach(struct thread *thread, enum thread_part part)
{
    if (thread_is_attached(thread, part)) {
        last_clients[part]->detach(thread);
        thread->attached_parts &= ~(1 << part);
    }
}

static void set_sampled(struct thread *thread, bool is_sampled)
{
    for (enum thread_part part = 0; part < THREAD_PARTS; part++) {
        if (is_sampled)
            attach(thread, clients[part]);
        else
            detach(thread, part);
    }
}

static bool is_published(const struct thread *thread)
{
    return slots[thread->slot].tid > SLOT_FREE;
}

void thread_set_sampled(struct thread *thread, bool is_sampled)
{
    thread_claim(thread);
    if (is_published(thread))
        set_sampled(thread, is_sampled);
    thread_release(thread);
}

/* The tid is set before the clients are read, and start and stop set the client before they read
 * the tids, so one side always sees the other. */
void thread_publish(struct thread *thread, int tid)
{
    thread_claim(thread);
    clear_parts(thread);
    thread->tid = tid;
    slots[thread->slot].tid = tid;
    set_sampled(thread, true);
    thread_release(thread);
}

void thread_retire(struct thread *thread, int tid)
{
    thread_claim(thread);
    if (slots[thread->slot].tid == tid) {
        set_sampled(thread, false);
        thread_unreserve(thread);
    }
    thread_release(thread);
}

static void set_client(enum thread_part part, const struct thread_client *client)
{
    struct thread_cursor cursor = {0};

    clients[part] = client;
    for (struct thread *thread; (thread = threads_next(&cursor));) {
        thread_claim(thread);
        if (!client)
            detach(thread, part);
        else if (is_published(thread))
            attach(thread, client);
        thread_release(thread);
    }
}

void threads_attach_all(const struct thread_client *client)
{
    last_clients[client->part] = client;
    set_client(client->part, client);
}

void threads_detach_all(const struct thread_client *client)
{
    set_client(client->part, NULL);
}

/* Timers and perf events are not inherited. Records are written only where they must be, since
 * each write copies a page. */
void threads_reset_after_fork(void)
{
    for (enum thread_part part = 0; part < THREAD_PARTS; part++)
        clients[part] = NULL;
    for (unsigned i = 0; i < slots_used; i++) {
        struct thread *thread = slots[i].thread;

        slots[i].tid = SLOT_FREE;
        if (thread && thread->is_claimed)
            thread_release(thread);
    }
    descriptors_reset_after_fork();
    /* Those of another thread than the one that forks now mean nothing to it. */
    if (current_thread != forked_thread)
        forks = 0;
    if (current_thread) {
        clear_parts(current_thread);
        earlier_tids[forks++ % EARLIER_TIDS] = current_thread->tid;
        forked_thread = current_thread;
        slots[current_thread->slot].tid = current_thread->tid = sys_gettid();
        descriptors_add_users(1);
    }
}

struct thread *threads_next(struct thread_cursor *cursor)
{
    while (cursor->next_slot < slots_used) {
        const struct slot *slot = &slots[cursor->next_slot++];

        cursor->tid = slot->tid;
        if (cursor->tid > SLOT_FREE)
            return slot->thread;
    }
    return NULL;
}

struct thread *thread_with_tid(int tid, const struct thread *except)
{
    struct thread_cursor cursor = {0};
    struct thread *thread;

    while ((thread = threads_next(&cursor)) && (cursor.tid != tid || thread == except)) {
    }
    return thread;
}

int earlier_tid(const struct thread *thread, unsigned number)
{
    return thread == forked_thread && number < forks && number < EARLIER_TIDS &&
                   thread->tid == sys_getpid()
               ? earlier_tids[(forks - 1 - number) % EARLIER_TIDS]
               : 0;
}

bool is_earlier_tid(int tid)
{
    for (unsigned i = 0; i < forks && i < EARLIER_TIDS; i++) {
        if (earlier_tids[i] == tid)
            return true;
    }
    return false;
}

struct thread *thread_holding(const void *address)
{
    for (unsigned i = 0; i < slots_used; i++) {
        struct thread *thread = slots[i].thread;

        if (thread && (uintptr_t)address - (uintptr_t)thread < sizeof *thread)
            return thread;
    }
    return NULL;
}
