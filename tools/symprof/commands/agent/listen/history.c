#include "commands/agent/listen/history.h"

#include <stdlib.h>

#include "commands/agent/portable.h"
#include "input/readers.h"
#include "util/clock.h"

enum { MAX_HISTORY_SIZE = 32 << 20 };

static bool is_within(const struct past_profile *past, long minutes)
{
    return (double)(epoch_ns() - past->time_ns) <= (double)minutes * 60e9;
}

static void forget_oldest(struct history *history)
{
    struct past_profile *all = history->profiles.items;

    history->size -= all->pprof.size;
    free((void *)all->pprof.data);
    memmove(all, all + 1, --history->profiles.count * sizeof(*all));
}

void history_add(struct history *history, const struct round *round)
{
    for (enum stream stream = 0; stream < STREAMS; stream++) {
        struct past_profile past = {
            stream, round->is_backlog ? round->start_ns : round->end_ns, {0}};

        if (!round->profiles[stream].samples.count || !is_within(&past, HISTORY_MINUTES))
            continue;
        past.pprof = pprof_bytes(&round->profiles[stream]);
        history->size += past.pprof.size;
        ARRAY_PUSH(history->profiles, past);
    }
    while (history->profiles.count && (history->size > MAX_HISTORY_SIZE ||
                                       !is_within(history->profiles.items, HISTORY_MINUTES)))
        forget_oldest(history);
}

void history_release(struct history *history)
{
    for (size_t i = 0; i < history->profiles.count; i++)
        free((void *)history->profiles.items[i].pprof.data);
    free(history->profiles.items);
}

static bool is_wanted(const struct past_profile *past, enum stream stream, long minutes)
{
    return past->stream == stream && is_within(past, minutes);
}

bool history_has(const struct history *history, enum stream stream, long minutes)
{
    for (size_t i = 0; i < history->profiles.count; i++)
        if (is_wanted(&history->profiles.items[i], stream, minutes))
            return true;
    return false;
}

bool history_sum(const struct history *history, enum stream stream, long minutes,
                 struct profile *profile, struct error *error)
{
    struct stretch_sum sum = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < history->profiles.count; i++) {
        const struct past_profile *past = &history->profiles.items[i];
        struct profile stretch = {0};

        if (is_wanted(past, stream, minutes))
            ok = read_any_format(&stretch, past->pprof, error) &&
                 stretch_sum_take(&sum, &stretch, error);
        profile_release(&stretch);
    }
    stretch_sum_finish(&sum, profile);
    return ok && (profile->types.count || fail(error, "the last samples have just expired"));
}
