#include "sources/heap/places.h"

#include "sources/heap/counters.h"
#include "sources/heap/pace.h"
#include "sources/heap/table.h"
#include "store/room.h"
#include "unwind/own_code.h"

enum { MOST_KNOWN = 1 << 18, EFFORT_PER_COST = 8 };

bool heap_is_in_flux;

/* From a hash of a stack, a context and a mode to their tally. */
static struct table *known;

static __thread struct stored_context own_context SIGNAL_SAFE_TLS;

uint64_t place_hash_stack(const struct call_site *site, uint32_t *cost)
{
    static __thread const struct thread *cleared SIGNAL_SAFE_TLS;
    struct thread *thread = current_thread;
    uint32_t steps;

    if (!thread)
        return 0;
    /* The record may have been another thread's. */
    if (cleared != thread) {
        thread->last_allocation.count = thread->last_allocation.is_in_use = 0;
        cleared = thread;
    }

    uint64_t hash =
        walk_to_hash(own_code(), &thread->stack, &thread->last_allocation, site, &steps);
    *cost += steps / FRAMES_PER_COST;
    return hash;
}

static uint64_t same_hash(uint64_t key)
{
    return key;
}

static uint64_t key_of(uint64_t stack_hash, uint32_t mode)
{
    return hash_add(stack_hash, (uint64_t)mode << 32 | own_context.offset) | 1;
}

uint32_t place_recall(uint64_t stack_hash, uint32_t mode)
{
    if (!stack_hash || !known || !context_is_current(&own_context, current_thread, &heap_recording))
        return 0;

    const struct table_entry *entry = table_probe(known, same_hash, key_of(stack_hash, mode));
    return entry->key ? (uint32_t)entry->value : 0;
}

static void remember(uint64_t key, uint32_t tally)
{
    if (known && known->count >= MOST_KNOWN)
        places_clear();
    if (table_make_room(&known, same_hash))
        table_fill(known, table_probe(known, same_hash, key), key, tally);
}

bool places_grow_store(void)
{
    bool was_in_flux = heap_is_in_flux;

    heap_is_in_flux = true;
    heap_recording.needs_room = true;

    bool may_have_room = recording_make_room(&heap_recording, WAITING_IF_NEED_BE);
    heap_is_in_flux = was_in_flux;
    return may_have_room;
}

/* Inside the recording: these return a context's offset, or 0 if there is no room. */
typedef uint32_t context_finder(const void *argument);

static uint32_t find_tally(live_frame *frames, size_t depth, context_finder *find_context,
                           const void *argument, uint32_t mode)
{
    uint32_t tally = 0;

    while (recording_enter(&heap_recording, WAITING_IF_NEED_BE)) {
        uint32_t context = argument ? find_context(argument) : 0;

        tally = context || !argument
                    ? recording_tally(&heap_recording, frames, depth, context, mode)
                    : store_loss_tally(&heap_recording.store);
        recording_leave(&heap_recording);
        if (tally || !places_grow_store())
            break;
    }
    return tally;
}

static uint32_t store_own_context(const void *thread)
{
    if (!context_is_current(&own_context, thread, &heap_recording)) {
        char name[LIVE_NAME_SIZE] = {0};

        SYS(SYS_prctl, PR_GET_NAME, name);
        context_set_name(&own_context, name);
        context_store(&own_context, thread, &heap_recording);
    }
    return own_context.offset;
}

/* A thread allocates before it has a record and after, and the C library's own never get one. */
static const struct thread *own_record(void)
{
    static struct thread stand_in;

    if (current_thread)
        return current_thread;
    stand_in.tid = sys_gettid();
    stand_in.stack = stack_extent_of(stand_in.tid);
    return &stand_in;
}

uint32_t place_find(const struct call_site *site, uint64_t stack_hash, uint32_t mode,
                    uint32_t *cost)
{
    const struct thread *thread = own_record();
    struct registers registers = {.pc = site->pc, .follows_call = true};
    live_frame frames[TRACE_CAPACITY];
    struct walk walk;

    register_set(&registers, ARCH_SP, site->sp);
    register_set(&registers, ARCH_FP, site->fp);
    walk_begin(&walk, own_code(), reader_of_own_thread(&thread->stack), frames, TRACE_WALK_LIMIT);

    enum walk_end end = walk_from_registers(&walk, &registers);
    *cost += COST_OF_NEW_STACK + (uint32_t)walk.trace.depth / FRAMES_PER_COST +
             walk.effort / EFFORT_PER_COST;
    trace_finish(&walk.trace, end);

    uint32_t tally = find_tally(frames, walk.trace.depth, store_own_context, thread, mode);
    if (tally < sizeof(struct live_header) || end != WALK_ROOT)
        return tally;
    /* The rules that it lacked have just been worked out. */
    if (!stack_hash)
        stack_hash = place_hash_stack(site, cost);
    if (stack_hash)
        remember(key_of(stack_hash, mode), tally);
    return tally;
}

static uint32_t store_copy_of_context(const void *context)
{
    return context_store_copy(context, &heap_recording);
}

uint32_t place_of_frames(live_frame *frames, size_t depth, const struct live_context *context,
                         uint32_t mode)
{
    return find_tally(frames, depth, store_copy_of_context, context, mode);
}

uint32_t place_of_no_memory(void)
{
    return offsetof(struct live_header, lost[LIVE_LOSS_NO_MEMORY]);
}

uint32_t place_of_full_store(void)
{
    return offsetof(struct live_header, lost[LIVE_LOSS_STORE_FULL]);
}

void places_clear(void)
{
    table_release(&known);
}

size_t places_memory(void)
{
    return table_bytes(known);
}
