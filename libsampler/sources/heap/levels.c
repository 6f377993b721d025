#include "sources/heap/levels.h"

#include "modules/coarse_clock.h"
#include "store/timeline.h"

enum { LEAST_CHANGE = 1024, CHANGE_PART = 128 };

struct level_band level_band;

static struct timed_event latest;
static struct event_place latest_place;
static int64_t latest_coarse_ns; /* changes within one tick share an event */

void levels_begin(const struct store *store)
{
    latest_place = (struct event_place){0};
    level_band = (struct level_band){0, timeline_is_kept(store) ? 0 : UINT64_MAX};
}

bool levels_note(struct store *store, uint64_t in_use)
{
    uint64_t margin = in_use / CHANGE_PART + LEAST_CHANGE;

    if (!timeline_is_kept(store))
        return true;

    int64_t coarse_ns = coarse_now_ns();
    latest.weight = in_use;
    if (coarse_ns != latest_coarse_ns || !timeline_revise(store, latest_place, latest)) {
        if (!timeline_has_room(store))
            return false;
        latest = (struct timed_event){(uint64_t)sys_clock_ns(CLOCK_MONOTONIC), in_use,
                                      LIVE_HEAP_LEVEL, false};
        latest_coarse_ns = coarse_ns;
        latest_place = timeline_add(store, latest);
    }
    /* A low below 0 wraps around, and the comparison with it does too. */
    level_band = (struct level_band){in_use - margin, 2 * margin};
    return true;
}
