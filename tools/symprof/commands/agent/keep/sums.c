#include "commands/agent/keep/sums.h"

#include <stdlib.h>

#include "commands/agent/keep/shelf.h"
#include "util/text.h"

static bool lists(const kept_files *files, struct kept_file wanted)
{
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].start_ns == wanted.start_ns && files->items[i].end_ns == wanted.end_ns)
            return true;
    return false;
}

static void write_sum(const char *folder, const kept_files *files, struct kept_file span)
{
    struct stretch_sum sum = {.profile.timeline.is_skipped = true};
    struct profile profile = {0};
    struct error error;
    bool ok = add_kept_files(&sum, folder, files, span, &error);

    stretch_sum_finish(&sum, &profile);
    if (!ok || (profile.types.count && !stage_file(folder, span, &profile, &error)))
        complain("%s", error.text);
    else if (profile.types.count)
        publish_staged_file(folder, span);
    profile_release(&profile);
    intern_release_all();
}

/* The oldest rounds get none, since they are the next to be removed. */
static void write_sums_of(const char *folder, const kept_files *rounds, int64_t length_ns,
                          int64_t until_ns)
{
    kept_files sums = {0}, all = {0};

    list_kept_files(folder, true, &sums);
    for (size_t i = 0; i < rounds->count; i++)
        ARRAY_PUSH(all, rounds->items[i]);
    list_kept_files(folder, true, &all);
    for (size_t first = 0, end = 0; first < rounds->count; first = end) {
        int64_t number = rounds->items[first].start_ns / length_ns;

        while (end < rounds->count && rounds->items[end].start_ns / length_ns == number)
            end++;

        struct kept_file span = {rounds->items[first].start_ns, rounds->items[end - 1].end_ns,
                                 true};
        if (first > 0 && end - first > 1 && number < until_ns / length_ns && !lists(&sums, span))
            write_sum(folder, &all, span);
    }
    free(sums.items);
    free(all.items);
}

void write_missing_sums(const char *folder, int64_t round_ns, int64_t until_ns)
{
    kept_files rounds = {0};

    list_kept_files(folder, false, &rounds);
    write_sums_of(folder, &rounds, ROUNDS_IN_SHORT_SUM * round_ns, until_ns);
    write_sums_of(folder, &rounds, ROUNDS_IN_LONG_SUM * round_ns, until_ns);
    free(rounds.items);
}
