#include "input/kept.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "input/kept_files.h"
#include "profile/heap.h"
#include "profile/timeline.h"
#include "util/text.h"

#define SECOND INT64_C(1000000000)
/* Only rounds have events, and more of those take too long to read. */
#define LONGEST_TIMELINE_NS (3600 * SECOND)

static bool is_folder_of_stream(const char *name)
{
    struct stat status;

    return stat(intern_format("%s/" SUMS_FOLDER, name), &status) == 0 && S_ISDIR(status.st_mode);
}

static const char *folder_of(const char *name, enum stream stream)
{
    return intern_format("%s/%s", name, stream_name(stream));
}

bool is_kept_folder(const char *name)
{
    struct stat status;
    bool is_kept = stat(name, &status) == 0 && S_ISDIR(status.st_mode);

    for (enum stream stream = 0; is_kept && stream < STREAMS; stream++)
        if (is_folder_of_stream(folder_of(name, stream)))
            return true;
    return is_kept && is_folder_of_stream(name);
}

bool are_kept_folders(const string_list *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (!is_kept_folder(names->items[i]))
            return false;
    return names->count > 0;
}

static bool has_type(enum stream stream, const char *type)
{
    if (!type || type[strspn(type, "0123456789")] == '\0')
        return true;
    for (enum heap_type of_heap = 0; of_heap < HEAP_TYPES; of_heap++)
        if (strcmp(type, heap_type_name(of_heap)) == 0)
            return stream == STREAM_HEAP;
    return stream != STREAM_HEAP &&
           strcmp(type, stream_name(stream == STREAM_CPU ? STREAM_WALL : STREAM_CPU)) != 0;
}

/* Lists the rounds of the first stream that has any, and has the type. Returns its folder. */
static const char *choose_stream(const char *name, const char *type, kept_files *rounds)
{
    const char *folder = name;

    if (is_folder_of_stream(name))
        list_kept_files(name, false, rounds);
    for (enum stream stream = 0; !rounds->count && stream < STREAMS; stream++)
        if (has_type(stream, type))
            list_kept_files(folder = folder_of(name, stream), false, rounds);
    return folder;
}

static int64_t overlap(struct kept_file round, struct period wanted)
{
    int64_t start_ns = MAX(round.start_ns, wanted.start_ns);
    int64_t end_ns = MIN(round.end_ns, wanted.end_ns);

    return end_ns > start_ns ? end_ns - start_ns : 0;
}

static bool is_mostly_within(struct kept_file round, struct period wanted)
{
    int64_t middle_ns = round.start_ns + (round.end_ns - round.start_ns) / 2;

    return middle_ns >= wanted.start_ns && middle_ns < wanted.end_ns;
}

/* A round is taken whole, if its middle is in the range; so ranges that meet share none. A range
 * that is too short to hold a middle gets the rounds that it touches. */
static struct kept_file choose_span(const kept_files *rounds, struct period wanted)
{
    struct kept_file span = {0};

    for (int is_lenient = 0; is_lenient <= 1 && !span.end_ns; is_lenient++) {
        for (size_t i = 0; i < rounds->count; i++) {
            struct kept_file round = rounds->items[i];

            if (is_lenient ? overlap(round, wanted) > 0 : is_mostly_within(round, wanted))
                span = (struct kept_file){span.end_ns ? span.start_ns : round.start_ns,
                                          MAX(span.end_ns, round.end_ns), false};
        }
    }
    return span;
}

/* The agent's first round holds all that happened while it was away. */
static void tell_of_long_rounds(const char *folder, const kept_files *rounds, struct kept_file span,
                                struct period wanted)
{
    const int64_t noticeable_ns = MAX(60 * SECOND, (span.end_ns - span.start_ns) / 10);

    for (size_t i = 0; i < rounds->count; i++) {
        struct kept_file round = rounds->items[i];
        int64_t inside_ns = overlap(round, wanted);
        bool is_taken = round.start_ns >= span.start_ns && round.end_ns <= span.end_ns;

        if ((is_taken ? round.end_ns - round.start_ns - inside_ns : inside_ns) > noticeable_ns)
            complain("%s: the time from %s to %s is one round, which cannot be divided and is %s",
                     folder, format_clock_time(round.start_ns), format_clock_time(round.end_ns),
                     is_taken ? "all counted" : "left out");
    }
}

/* By the newest round in the span. */
static bool keeps_events(const char *folder, const kept_files *rounds, struct kept_file span)
{
    struct profile round = {.timeline.is_skipped = true};
    bool keeps = false;

    for (size_t i = rounds->count; i-- > 0 && !round.types.count;)
        if (rounds->items[i].end_ns == span.end_ns)
            read_kept_file(&round, folder, rounds->items[i]);
    for (size_t i = 0; i < round.processes.count; i++)
        keeps |= keeps_timeline(&round.processes.items[i]);
    profile_release(&round);
    return keeps;
}

static void say_when_in_use(struct profile *profile)
{
    bool runs = false;

    for (size_t i = 0; i < profile->processes.count; i++)
        runs |= strcmp(profile->processes.items[i].end, END_WENT_ON) == 0;
    if (index_of_heap_type(profile, INUSE_SPACE) != NO_ID)
        profile_add_comment(profile, runs ? "In use: at the end of the last round"
                                          : "In use: in the last round in which any process ran");
}

static bool sum_span(struct profile *profile, const char *folder, kept_files *files,
                     struct kept_file span, const struct input_options *options,
                     struct error *error)
{
    struct stretch_sum sum = {.drops_labels = !options->keep_labels && !options->pids.count &&
                                              !options->no_children};
    bool reads_events = options->shows_timeline && keeps_events(folder, files, span);

    if (reads_events && span.end_ns - span.start_ns > LONGEST_TIMELINE_NS + 60 * SECOND) {
        complain(
            "%s: the timeline is left out. To see it, choose at most an hour with --from and --to",
            folder);
        reads_events = false;
    }
    sum.profile.timeline.is_skipped = !reads_events;
    if (!reads_events)
        list_kept_files(folder, true, files);

    bool ok = add_kept_files(&sum, folder, files, span, error);
    stretch_sum_finish(&sum, profile);
    say_when_in_use(profile);
    return ok && (profile->types.count || fail(error, "%s: no round can be read", folder));
}

bool read_kept(struct profile *profile, const char *name, const struct input_options *options,
               bool of_base, struct error *error)
{
    bool has_own_range = of_base && is_given(&options->base_range);
    const struct time_range *range = has_own_range ? &options->base_range : &options->range;
    kept_files files = {0};
    const char *folder = choose_stream(name, options->sample_type, &files);

    if (!files.count)
        return options->sample_type
                   ? fail(error, "%s: no round with %s has been kept", name, options->sample_type)
                   : fail(error, "%s: no round has been kept yet", name);

    struct period all = {files.items[0].start_ns, files.items[files.count - 1].end_ns};
    struct period wanted = resolve_range(range, all);
    struct kept_file span = choose_span(&files, wanted);

    tell_of_long_rounds(folder, &files, span, wanted);

    bool ok = span.end_ns ? sum_span(profile, folder, &files, span, options, error)
                          : fail(error, "%s: nothing is kept for %s. Its rounds are from %s to %s",
                                 folder, range_flags(range, has_own_range ? "base-" : ""),
                                 format_clock_time(all.start_ns), format_clock_time(all.end_ns));
    free(files.items);
    return ok;
}
