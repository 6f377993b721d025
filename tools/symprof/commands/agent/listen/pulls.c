#include "commands/agent/listen/pulls.h"

#include <stdlib.h>

#include "commands/agent/portable.h"
#include "input/readers.h"
#include "profile/heap.h"
#include "profile/merge.h"
#include "util/clock.h"
#include "util/text.h"

enum { DEFAULT_SECONDS = 30 };

/* Alloy would make a series of each of their values. */
static const char *const lock_labels[] = {LABEL_WAIT_ON, LABEL_WAIT_HOLDER, LABEL_WAIT_CYCLE,
                                          LABEL_HELD_LOCK, NULL};

/* Scrapers fetch the last three by default, and take any refusal for an outage. */
const struct endpoint endpoints[] = {
    {"/debug/pprof/profile", "CPU time in the next 30 seconds, or ?seconds=N", STREAM_CPU, "cpu",
     NULL},
    {"/debug/pprof/wall", "elapsed time, waiting included, likewise", STREAM_WALL, "wall", NULL},
    {"/debug/pprof/heap", "the memory in use, or its change in ?seconds=N", STREAM_HEAP,
     "inuse_space", NULL},
    {"/debug/pprof/allocs", "all that was allocated, or that of ?seconds=N", STREAM_HEAP,
     "alloc_space", NULL},
    {"/debug/fgprof", NULL, STREAM_WALL, "wall", lock_labels},
    {"/debug/pprof/block", NULL, STREAMS, "delay", NULL},
    {"/debug/pprof/mutex", NULL, STREAMS, "delay", NULL},
    {"/debug/pprof/goroutine", NULL, STREAMS, "goroutine", NULL},
    {0},
};

long default_seconds(const struct endpoint *endpoint)
{
    return endpoint->stream == STREAM_CPU || endpoint->stream == STREAM_WALL ? DEFAULT_SECONDS : 0;
}

static void add_types(struct profile *profile, const struct endpoint *endpoint)
{
    if (endpoint->stream == STREAM_HEAP) {
        profile_add_heap_types(profile, ALLOC_OBJECTS, INUSE_SPACE, 1);
        return;
    }
    if (strcmp(endpoint->type, "goroutine") == 0) {
        profile_add_type(profile, endpoint->type, "count");
    } else {
        profile_add_type(profile, endpoint->stream == STREAMS ? "contentions" : "samples", "count");
        profile_add_type(profile, endpoint->type, "nanoseconds");
    }
    profile->period_type = profile->types.items[endpoint->stream == STREAMS ? 0 : 1];
    profile->period = 1;
}

/* pprof shows it above a report. */
static const char *why_empty(enum stream stream)
{
    static const char *const settings[STREAMS] = {
        [STREAM_CPU] = "CPUPROFILE", [STREAM_WALL] = "WALLPROFILE", [STREAM_HEAP] = "HEAPPROFILE"};

    if (stream == STREAMS)
        return "Only Go has this profile. For waits, see /debug/pprof/wall.";
    return intern_format("The agent has found no %s profile. Run the program with %s, and give "
                         "the agent the same value.",
                         stream_name(stream), settings[stream]);
}

/* Releases `profile`. */
static struct bytes encode(const struct pull *pull, struct follower *follower,
                           struct profile *profile)
{
    const struct endpoint *endpoint = pull->endpoint;
    struct profile copy = {0};

    make_portable(&copy, profile,
                  &(struct portable_rules){.dropped_labels = endpoint->dropped_labels});
    if (!copy.types.count)
        add_types(&copy, endpoint);
    if (!copy.samples.count &&
        (endpoint->stream == STREAMS || !follower_has_stream(follower, endpoint->stream)))
        profile_add_comment(&copy, why_empty(endpoint->stream));
    copy.default_type = intern(endpoint->type);
    if (pull->heap_before.data || !copy.time_ns) {
        copy.time_ns = pull->start_ns;
        copy.duration_ns = pull->tap || pull->heap_before.data ? epoch_ns() - pull->start_ns : 0;
    }

    struct bytes bytes = pprof_bytes(&copy);
    profile_release(&copy);
    profile_release(profile);
    return bytes;
}

void pull_begin(struct pull *pull, struct follower *follower, const struct endpoint *endpoint,
                bool is_timed)
{
    struct profile totals = {0};

    *pull = (struct pull){.endpoint = endpoint, .start_ns = epoch_ns()};
    if (!is_timed || endpoint->stream == STREAMS)
        return;
    if (endpoint->stream == STREAM_HEAP) {
        follower_heap_totals(follower, &totals);
        pull->heap_before = encode(pull, follower, &totals);
    } else {
        pull->tap = tap_open(follower, endpoint->stream);
    }
}

static bool subtract(struct profile *profile, struct bytes before, struct error *error)
{
    struct profile earlier = {0}, later = {0};
    bool ok = read_any_format(&earlier, before, error);

    for (size_t i = 0; i < earlier.values.count; i++)
        earlier.values.items[i] = -earlier.values.items[i];
    make_portable(&later, profile, &(struct portable_rules){0});
    profile_release(profile);
    *profile = later;
    ok = ok && profile_merge(profile, &earlier, &(struct merge_rules){.keep_labels = true}, error);
    profile_remove_empty_samples(profile);
    profile_release(&earlier);
    return ok;
}

bool pull_end(struct pull *pull, struct follower *follower, struct bytes *pprof,
              struct error *error)
{
    struct profile profile = {0};

    if (pull->tap)
        tap_close(pull->tap, &profile);
    else if (pull->endpoint->stream == STREAM_HEAP)
        follower_heap_totals(follower, &profile);

    bool ok = !pull->heap_before.data || subtract(&profile, pull->heap_before, error);
    if (ok)
        *pprof = encode(pull, follower, &profile);
    profile_release(&profile);
    pull->tap = NULL;
    pull_release(pull);
    return ok;
}

void pull_release(struct pull *pull)
{
    if (pull->tap)
        tap_close(pull->tap, NULL);
    free((void *)pull->heap_before.data);
    *pull = (struct pull){0};
}
