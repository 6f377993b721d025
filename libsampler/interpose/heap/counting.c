#include "interpose/heap/counting.h"

#include "base/process.h"
#include "control/heap/life.h"
#include "control/library.h"
#include "sources/heap/upkeep.h"

#include <unistd.h>

/* An exception or a jump may leave a watch unfinished, so it ends by itself. */
enum { WATCHED_CALLS = 16 };

allocating_function *_Atomic counting_entries[ENTRIES];
allocating_function *_Atomic passing_entries[ENTRIES];

/* The last block that came the slow way on this thread. */
static __thread struct {
    uintptr_t address;
    size_t size;
    unsigned calls_to_watch; /* which must all come that way */
} last SIGNAL_SAFE_TLS;

bool heap_is_own(void)
{
    if (__builtin_expect(process_notices_copies() && !process_is_unowned_copy(), 1))
        return true;
    /* This drops what a child that no fork handler has seen must not touch. */
    return library_is_awake() && process_is_owner();
}

static bool counts_blocks(void)
{
    if (__builtin_expect(is_in_own_work, 0))
        return false;
    /* Before the C library has started, or in a static program, it is too early for that. */
    if (!atomic_load_explicit(&heap_status.counts_blocks, memory_order_relaxed) && environ &&
        !sampler_heap_real_functions)
        heap_start_from_environment();
    return atomic_load_explicit(&heap_status.counts_blocks, memory_order_relaxed) && heap_is_own();
}

static ALWAYS_INLINE void note_block_from(void *block, size_t size, const struct call_site *site)
{
    if (own_countdown.bytes >= COUNTDOWN_HELD)
        return;
    if (!block || !counts_blocks()) {
        /* While no profile runs, every call comes here, so that none is missed once one starts. */
        countdown_drop();
    } else if (!countdown_passes(size)) {
        int step = countdown_decide(size);

        if (step != NOT_SAMPLED)
            heap_record_block((uintptr_t)block, size, (unsigned)step, site);
    }
    last.address = (uintptr_t)block;
    last.size = size;
    if (last.calls_to_watch) {
        last.calls_to_watch--;
        countdown_drop();
    }
}

__attribute__((noinline)) void note_block(void *block, size_t size)
{
    struct call_site site = CALL_SITE();

    note_block_from(block, size, &site);
}

__attribute__((noinline)) void *allocate_slowly(size_t size, uintptr_t second, uintptr_t third,
                                                enum entry_number entry)
{
    allocating_function *real = allocator_entry(entry);
    bool is_first = !atomic_load_explicit(&counting_entries[entry], memory_order_relaxed);
    struct call_site site = CALL_SITE();

    if (!real)
        return early_allocate(size);
    if (own_countdown.bytes >= COUNTDOWN_HELD)
        return real(size, second, third);
    if (is_first) {
        countdown_drop();
        last.calls_to_watch = WATCHED_CALLS;
    }
    last.address = last.size = 0;

    void *block = real(size, second, third);
    bool was_counted = block && (uintptr_t)block - last.address <= last.size;
    if (is_first && block)
        (was_counted ? passing_entries : counting_entries)[entry] = real;
    if (!was_counted)
        note_block_from(block, size, &site);
    return block;
}

struct released note_release(void *block)
{
    return block && heap_is_own() ? heap_release_block((uintptr_t)block) : (struct released){0};
}
