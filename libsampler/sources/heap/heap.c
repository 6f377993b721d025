#include "sources/heap/heap.h"

#include "format/live_header.h"
#include "sources/heap/blocks.h"
#include "sources/heap/carry.h"
#include "sources/heap/countdown.h"
#include "sources/heap/inherit.h"
#include "sources/heap/lock.h"
#include "sources/heap/mappings.h"
#include "sources/heap/pace.h"
#include "sources/heap/places.h"

void heap_configure(const struct heap_settings *settings)
{
    heap_status.settings = settings;
}

static void set_on(bool is_on)
{
    heap_status.is_on = is_on;
    heap_status.counts_blocks = is_on && heap_status.settings->counts_blocks;
}

static void describe(const struct source_settings *settings)
{
    (void)settings;
    live_header_measure_heap(&heap_recording.description);
    heap_recording.is_carried_over = true;
    heap_recording.is_read_by_children = true;
    heap_forget_misses();
}

static void clear(void)
{
    heap_is_in_flux = true;
    set_on(false);
    counters_end();
    places_clear();
    blocks_clear();
    mappings_clear();
    inherit_end();
    heap_is_in_flux = false;
}

static void begin(void *unused)
{
    (void)unused;
    /* The last stop could not get the lock. */
    if (counters_are_open())
        clear();
    pace_begin(heap_status.settings->interval);
    upkeep_begin();
    carry_begin();
    set_on(true);
    if (heap_recording.description.flags & LIVE_FLAG_ROOT)
        upkeep_open_store();
}

static void start(void)
{
    countdown_reseed();
    heap_do_carefully(begin, NULL);
}

/* Most descendants exec at once, or hold nothing, and would make a store in vain. */
static void refresh_if_open(void *unused)
{
    (void)unused;
    if (heap_status.is_on && (counters_are_open() || heap_status.facts[HEAP_ALLOCATOR_ERROR]) &&
        upkeep_open_store())
        upkeep_refresh();
}

static void refresh_for_dump(void *unused)
{
    (void)unused;
    if (heap_status.is_on && upkeep_open_store()) {
        upkeep_refresh();
        upkeep_note_dump();
    }
}

void heap_refresh(void)
{
    if (!is_at_heap_lock)
        heap_do_carefully(refresh_for_dump, NULL);
}

void heap_note_fact(enum heap_fact fact, const char *text)
{
    const char *none = NULL;

    if (atomic_compare_exchange_strong(&heap_status.facts[fact], &none, text) && heap_status.is_on)
        heap_do_carefully(refresh_if_open, NULL);
}

static void finish(void *unused)
{
    if (inherit_is_pending())
        upkeep_open_store();
    refresh_if_open(unused);
    clear();
}

static void stop(void)
{
    if (heap_do_carefully(finish, NULL))
        return;
    /* A signal handler has stopped a quick holder, which may yet go on. */
    set_on(false);
    heap_recording.is_pinned = true;
    if (counters_are_open())
        counters_summary()->missed = heap_misses();
}

static void set_suspended(bool is_suspended)
{
    if (is_suspended && !is_at_heap_lock)
        heap_do_carefully(refresh_if_open, NULL);
}

static void note_fork(void)
{
    heap_lock_reset_after_fork();
    heap_forget_misses();
    inherit_at_fork();
    set_on(false);
    counters_end();
    places_clear();
}

const struct source heap_source = {
    .recording = &heap_recording,
    .describe = describe,
    .start = start,
    .stop = stop,
    .set_suspended = set_suspended,
    .note_fork = note_fork,
};
