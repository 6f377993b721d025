#include "commands/agent/follower.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "analysis/allocator_frames.h"
#include "analysis/wait_refinement.h"
#include "commands/agent/heap_totals.h"
#include "commands/agent/journal.h"
#include "commands/agent/naming/names.h"
#include "commands/agent/parcel.h"
#include "follow/tracker.h"
#include "util/clock.h"
#include "util/text.h"

/* Outlets may keep the agent reading for at most a share of its time. */
#define READING_SHARE 0.25
#define SHORTEST_GAP_SECONDS 0.02

/* When interned strings have grown by this much, or so many addresses are remembered, all go. */
enum { LEAST_STRING_GROWTH = 2 << 20, MAX_REMEMBERED_ADDRESSES = 1 << 19 };

struct tap {
    struct follower *follower;
    enum stream stream;
    struct stretch_sum sum;
    int64_t start_ns;
};

struct follower {
    const struct agent_options *options;
    struct tracker *tracker;
    struct names names;
    struct journal journal; /* if there is a state folder */

    int64_t read_ns;
    double fresh_until; /* on the monotonic clock */
    bool has_stream[STREAMS];
    struct stretch_sum sums[STREAMS];
    struct round round;
    ARRAY(struct tap *) taps;
    bool keeps_heap_totals;
    struct heap_totals heap_totals;
    size_t string_limit; /* 0 until the first round after they were freed */
};

static void take_stretch(void *target, enum stream stream, struct profile *stretch,
                         const struct origin *origin)
{
    struct follower *follower = target;
    const char *path = stretch->processes.items[0].path;
    struct error error;

    /* So that one file cannot leave the others no room in a sum. */
    if (stretch->magnitude > MAX_MAGNITUDE / 4) {
        complain("left out what is new in %s: it adds up to more than the limit of 2^59", path);
        return;
    }
    name_stretch(&follower->names, stretch, origin);
    drop_allocator_frames(stretch);
    refine_waits(stretch);
    follower->has_stream[stream] = true;
    /* What these refuse, the round refuses too, and says so. */
    for (size_t i = 0; i < follower->taps.count; i++)
        if (follower->taps.items[i]->stream == stream)
            stretch_sum_add(&follower->taps.items[i]->sum, stretch, &error);
    if (stream == STREAM_HEAP && follower->keeps_heap_totals)
        stretch_sum_add(&follower->heap_totals.reading, stretch, &error);
    if (!stretch_sum_take(&follower->sums[stream], stretch, &error))
        complain("left out %s: %s", path, error.text);
}

static void take_reading(struct follower *follower)
{
    double start = cpu_seconds();

    follower->read_ns = tracker_read(
        follower->tracker, (struct stretch_sink){take_stretch, follower}, follower->read_ns);
    heap_totals_end_reading(&follower->heap_totals);
    follower->fresh_until =
        monotonic_seconds() + fmax((cpu_seconds() - start) / READING_SHARE, SHORTEST_GAP_SECONDS);
}

static void freshen(struct follower *follower)
{
    if (monotonic_seconds() >= follower->fresh_until)
        take_reading(follower);
}

static void complete(struct profile *profile, int64_t start_ns, int64_t end_ns)
{
    if (!profile->types.count)
        return;
    part_namesakes(profile);
    profile->time_ns = start_ns;
    profile->duration_ns = end_ns - start_ns;
}

bool follower_has_stream(struct follower *follower, enum stream stream)
{
    if (!follower->has_stream[stream])
        freshen(follower);
    return follower->has_stream[stream];
}

struct tap *tap_open(struct follower *follower, enum stream stream)
{
    struct tap *tap = xcalloc(1, sizeof(*tap));

    freshen(follower);
    *tap = (struct tap){follower, stream, .start_ns = follower->read_ns};
    ARRAY_PUSH(follower->taps, tap);
    return tap;
}

void tap_close(struct tap *tap, struct profile *profile)
{
    struct follower *follower = tap->follower;

    if (profile) {
        if (follower->read_ns == tap->start_ns)
            follower->fresh_until = 0;
        freshen(follower);
        stretch_sum_finish(&tap->sum, profile);
        complete(profile, tap->start_ns, follower->read_ns);
    }
    for (size_t i = 0; i < follower->taps.count; i++)
        if (follower->taps.items[i] == tap)
            follower->taps.items[i] = follower->taps.items[--follower->taps.count];
    stretch_sum_release(&tap->sum);
    free(tap);
}

void follower_keep_heap_totals(struct follower *follower)
{
    follower->keeps_heap_totals = true;
}

void follower_heap_totals(struct follower *follower, struct profile *profile)
{
    freshen(follower);
    heap_totals_give(&follower->heap_totals, profile);
    complete(profile, follower->read_ns, follower->read_ns);
}

const char *follower_state_folder(const struct follower *follower)
{
    return follower->options->state_folder;
}

int64_t follower_committed_ns(const struct follower *follower)
{
    return follower->journal.committed_ns;
}

struct follower *follower_open(const struct agent_options *options)
{
    struct follower *follower = xcalloc(1, sizeof(*follower));
    struct error error;

    follower->options = options;
    follower->tracker = tracker_open(&options->profiles, options->live_folder);
    follower->names.symbol_path = options->symbols.symbol_path;
    if (options->state_folder && !journal_open(&follower->journal, options->state_folder,
                                               tracker_accounts(follower->tracker), &error))
        die("%s", error.text);
    follower->round.start_ns = follower->read_ns = follower->journal.committed_ns;
    follower->round.is_backlog = true;
    return follower;
}

void follower_close(struct follower *follower)
{
    for (enum stream stream = 0; stream < STREAMS; stream++)
        stretch_sum_release(&follower->sums[stream]);
    if (follower->options->state_folder)
        journal_close(&follower->journal);
    heap_totals_release(&follower->heap_totals);
    names_release(&follower->names);
    tracker_close(follower->tracker);
    free((void *)follower->taps.items);
    free(follower);
}

int follower_fd(const struct follower *follower)
{
    return tracker_fd(follower->tracker);
}

void follower_notice_files(struct follower *follower)
{
    tracker_hold_new_files(follower->tracker);
}

static int64_t earliest_start(const struct follower *follower)
{
    const int64_t millisecond = 1000000;
    int64_t start_ns = follower->read_ns - millisecond;

    for (enum stream stream = 0; stream < STREAMS; stream++)
        if (follower->sums[stream].profile.types.count)
            start_ns = MIN(start_ns, follower->sums[stream].profile.time_ns);
    return MAX(start_ns / millisecond, 1) * millisecond;
}

const struct round *follower_end_round(struct follower *follower)
{
    struct round *round = &follower->round;

    take_reading(follower);
    if (!round->start_ns)
        round->start_ns = earliest_start(follower);
    round->end_ns = follower->read_ns;
    for (enum stream stream = 0; stream < STREAMS; stream++) {
        stretch_sum_finish(&follower->sums[stream], &round->profiles[stream]);
        complete(&round->profiles[stream], round->start_ns, round->end_ns);
    }
    return round;
}

bool follower_commit_round(struct follower *follower, struct error *error)
{
    return !follower->options->state_folder ||
           journal_commit(&follower->journal, tracker_accounts(follower->tracker),
                          follower->round.end_ns, error);
}

void follower_put_back_round(struct follower *follower)
{
    struct error cannot_overflow;

    for (enum stream stream = 0; stream < STREAMS; stream++) {
        /* The next reading has the blocks in use again. */
        forget_blocks_in_use(&follower->round.profiles[stream]);
        stretch_sum_take(&follower->sums[stream], &follower->round.profiles[stream],
                         &cannot_overflow);
    }
    if (follower->options->state_folder)
        journal_skip(&follower->journal, tracker_accounts(follower->tracker));
}

void follower_drop_round(struct follower *follower)
{
    struct round *round = &follower->round;

    for (enum stream stream = 0; stream < STREAMS; stream++)
        profile_release(&round->profiles[stream]);
    round->start_ns = round->end_ns;
    round->is_backlog = false;
    if (follower->options->tidies)
        tracker_tidy(follower->tracker);
    names_expire(&follower->names);
}

/* A profile that must outlast the interned strings, and the sum that it goes back to, if any. */
struct survivor {
    struct profile *profile;
    struct stretch_sum *sum;
    int parcel;
};

static void pack(struct survivor *survivor)
{
    struct profile finished = {0};
    struct profile *profile = survivor->sum ? &finished : survivor->profile;

    if (survivor->sum)
        stretch_sum_finish(survivor->sum, profile);
    survivor->parcel = profile->types.count ? parcel_pack(profile) : -1;
    if (profile->types.count && survivor->parcel < 0)
        die("out of memory");
    profile_release(profile);
}

static void unpack(const struct survivor *survivor)
{
    struct profile finished = {0};
    struct profile *profile = survivor->sum ? &finished : survivor->profile;
    struct error error;

    if (survivor->parcel >= 0 &&
        !(parcel_unpack(survivor->parcel, profile, &error) &&
          (!survivor->sum || stretch_sum_take(survivor->sum, profile, &error)))) {
        complain("a profile was lost: %s", error.text);
        profile_release(profile);
    }
}

void follower_limit_memory(struct follower *follower)
{
    ARRAY(struct survivor) survivors = {0};

    if (!follower->string_limit)
        follower->string_limit = MAX(2 * interned_bytes(), interned_bytes() + LEAST_STRING_GROWTH);
    if (interned_bytes() < follower->string_limit &&
        count_remembered_addresses(&follower->names) < MAX_REMEMBERED_ADDRESSES)
        return;
    ARRAY_PUSH(survivors, (struct survivor){.profile = &follower->heap_totals.allocated});
    ARRAY_PUSH(survivors, (struct survivor){.profile = &follower->heap_totals.latest});
    for (enum stream stream = 0; stream < STREAMS; stream++)
        ARRAY_PUSH(survivors, (struct survivor){.sum = &follower->sums[stream]});
    for (size_t i = 0; i < follower->taps.count; i++)
        ARRAY_PUSH(survivors, (struct survivor){.sum = &follower->taps.items[i]->sum});

    for (size_t i = 0; i < survivors.count; i++)
        pack(&survivors.items[i]);
    names_forget(&follower->names);
    intern_release_all();
    for (size_t i = 0; i < survivors.count; i++)
        unpack(&survivors.items[i]);
    free(survivors.items);
    follower->string_limit = 0;
}
