#include "input/source_changes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "input/file.h"
#include "input/line_marks.h"
#include "profile/facts.h"
#include "util/numbers.h"
#include "util/text.h"

#define HAS_CHANGED "has changed since the recording"

/* Of the lines, whatever they end in. */
static unsigned long checksum_of(const struct source_file *source)
{
    unsigned long sum = 0;

    for (size_t i = 0; i < source->lines.count; i++)
        sum =
            crc32_z(sum, (const Bytef *)source->lines.items[i], strlen(source->lines.items[i]) + 1);
    return sum;
}

/* A sum of profiles may hold several. Returns whether there is any. */
static bool compare_checksums(const struct source_file *source, const struct profile *profile,
                              struct source_origin origin, bool *differs)
{
    bool found = false;

    for (size_t i = 0; i < profile->comments.count; i++) {
        const char *text = side_comment(profile->comments.items[i], SAVED_SOURCE, origin.of_base);
        char *end;

        if (!text)
            continue;

        unsigned long saved = strtoul(text, &end, 16);
        if (*end == '\t' && strcmp(end + 1, origin.path) == 0) {
            found = true;
            *differs |= saved != checksum_of(source);
        }
    }
    return found;
}

/* When all the code had been built: a recording may include the build. 0 if unknown. */
static int64_t built_by_ns(const struct profile *profile, bool of_base)
{
    int64_t latest = 0;

    for (size_t i = 0; i < profile->processes.count; i++)
        if ((profile->processes.items[i].base == 1) == of_base &&
            profile->processes.items[i].time_ns > latest)
            latest = profile->processes.items[i].time_ns;
    if (of_base)
        return latest ? latest : profile->base_written_ns;
    if (!latest && profile->time_ns)
        latest = saturating_add(profile->time_ns, profile->duration_ns);
    return latest ? latest : profile->written_ns;
}

static bool is_newer_than_module(const struct source_file *source, const struct profile *profile,
                                 uint32_t mapping)
{
    struct stat module;

    return mapping != NO_ID && !profile->mappings.items[mapping].is_generated &&
           stat(profile->mappings.items[mapping].path, &module) == 0 &&
           modified_ns(&source->status) > modified_ns(&module);
}

static const char *doubt_by_dates(const struct source_file *source, const struct profile *profile,
                                  uint32_t mapping, int64_t built_ns)
{
    if (built_ns && modified_ns(&source->status) > built_ns)
        return HAS_CHANGED;
    return is_newer_than_module(source, profile, mapping)
               ? "has changed since the program was built"
               : NULL;
}

static bool is_original(const struct source_file *source, const char *recorded_path)
{
    struct stat original;

    return stat(recorded_path, &original) == 0 && original.st_dev == source->status.st_dev &&
           original.st_ino == source->status.st_ino;
}

const char *source_doubt(const struct source_file *source, const struct profile *profile,
                         struct source_origin origin, int64_t last_line)
{
    bool differs = !source_line(source, last_line);

    if (compare_checksums(source, profile, origin, &differs) || differs)
        return differs ? HAS_CHANGED : NULL;
    if (!is_original(source, origin.path))
        return NULL;
    return doubt_by_dates(source, profile, origin.mapping, built_by_ns(profile, origin.of_base));
}

bool source_is_as_built(const struct source_file *source, const struct profile *profile,
                        struct source_origin origin)
{
    bool differs = false;

    if (compare_checksums(source, profile, origin, &differs))
        return !differs;
    return is_original(source, origin.path) &&
           !doubt_by_dates(source, profile, origin.mapping, built_by_ns(profile, origin.of_base));
}

/* A line that has samples. */
struct source_use {
    const char *path;
    int64_t start, line; /* `start` is its function's, or 0 if that is in another file */
    uint32_t mapping;
};

static int compare_uses(const void *left, const void *right, void *unused)
{
    const struct source_use *a = left, *b = right;

    (void)unused;
    if (a->path != b->path)
        return strcmp(a->path, b->path);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->line, b->line);
}

/* `uses` are those of one file, in order. */
static void save_file_facts(struct profile *profile, const struct source_file *source,
                            const struct source_use *uses, size_t count)
{
    profile_add_comment(profile,
                        intern_format(SAVED_SOURCE "%lx\t%s", checksum_of(source), uses->path));
    for (const struct source_use *use = uses; use < uses + count; use++) {
        if (use->start <= 0 || (use + 1 < uses + count && use[1].start == use->start))
            continue;

        line_marks marks = mark_function(source, use->start, MAX(use->line, use->start));
        profile_add_comment(profile, intern_format(SAVED_MARKS "%" PRId64 "\t%s\t%s", use->start,
                                                   format_line_marks(&marks), use->path));
        free(marks.items);
    }
}

void save_source_facts(struct profile *profile)
{
    int64_t built_ns = built_by_ns(profile, false);
    ARRAY(struct source_use) uses = {0};

    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];

        for (size_t k = 0; k < location->line_count; k++) {
            const struct line *line = &location_lines(profile, location)[k];
            const struct function *function = &profile->functions.items[line->function];

            /* A relative path would be of the program's folder, and not of ours. */
            if (*line->file == '/')
                ARRAY_PUSH(uses,
                           (struct source_use){
                               line->file, function->file == line->file ? function->start_line : 0,
                               line->number, location->mapping});
        }
    }
    ARRAY_SORT(uses, compare_uses, NULL);
    for (size_t start = 0, end = 0; start < uses.count; start = end) {
        const struct source_use *first = &uses.items[start];
        struct source_file *source = source_file_find(first->path, &(struct source_options){0});

        while (end < uses.count && uses.items[end].path == first->path)
            end++;
        if (source && !doubt_by_dates(source, profile, first->mapping, built_ns))
            save_file_facts(profile, source, first, end - start);
        source_file_close(source);
    }
    free(uses.items);
}
