#include "input/source_changes.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "input/file.h"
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
                              const char *recorded_path, bool *differs)
{
    bool found = false;

    for (size_t i = 0; i < profile->comments.count; i++) {
        char *end;

        if (!starts_with(profile->comments.items[i], SAVED_SOURCE))
            continue;

        unsigned long saved = strtoul(profile->comments.items[i] + strlen(SAVED_SOURCE), &end, 16);
        if (*end == '\t' && strcmp(end + 1, recorded_path) == 0) {
            found = true;
            *differs |= saved != checksum_of(source);
        }
    }
    return found;
}

/* When all the code had been built: a recording may include the build. 0 if unknown. */
static int64_t built_by_ns(const struct profile *profile)
{
    int64_t latest = 0;

    for (size_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.items[i].base != 1 && profile->processes.items[i].time_ns > latest)
            latest = profile->processes.items[i].time_ns;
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

const char *source_doubt(const struct source_file *source, const struct profile *profile,
                         const char *recorded_path, uint32_t mapping, int64_t last_line)
{
    struct stat original;
    bool differs = !source_line(source, last_line);

    if (compare_checksums(source, profile, recorded_path, &differs) || differs)
        return differs ? HAS_CHANGED : NULL;
    if (stat(recorded_path, &original) != 0 || original.st_dev != source->status.st_dev ||
        original.st_ino != source->status.st_ino)
        return NULL;
    return doubt_by_dates(source, profile, mapping, built_by_ns(profile));
}

void save_source_checksums(struct profile *profile)
{
    int64_t built_ns = built_by_ns(profile);
    struct key_table seen = {0};

    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];

        for (size_t k = 0; k < location->line_count; k++) {
            const char *path = location_lines(profile, location)[k].file;
            bool added;

            key_table_add(&seen, (const void *)&path, sizeof(path), &added);

            /* A relative path would be of the program's folder, and not of ours. */
            struct source_file *source =
                added && *path == '/' ? source_file_find(path, &(struct source_options){0}) : NULL;
            if (source && !doubt_by_dates(source, profile, location->mapping, built_ns))
                profile_add_comment(
                    profile, intern_format(SAVED_SOURCE "%lx\t%s", checksum_of(source), path));
            source_file_close(source);
        }
    }
    key_table_release(&seen);
}
