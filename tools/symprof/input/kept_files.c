#include "input/kept_files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "input/file.h"
#include "profile/timeline.h"
#include "util/progress.h"
#include "util/text.h"

#define EXTENSION ".prof"
#define MILLISECOND INT64_C(1000000)

/* In UTC, such as 20261230T030000.000Z. */
struct stamp {
    char text[32];
};

static struct stamp format_stamp(int64_t ns)
{
    time_t seconds = ns / MILLISECOND / 1000;
    struct tm date = {0};
    struct stamp stamp;

    gmtime_r(&seconds, &date);

    size_t length = strftime(stamp.text, sizeof(stamp.text), "%Y%m%dT%H%M%S", &date);
    snprintf(stamp.text + length, sizeof(stamp.text) - length, ".%03dZ",
             (int)(ns / MILLISECOND % 1000));
    return stamp;
}

static int number_at(const char *text, size_t offset, size_t length)
{
    int number = 0;

    while (length--)
        number = number * 10 + text[offset++] - '0';
    return number;
}

/* Returns what follows it, or NULL. */
static const char *parse_stamp(const char *text, int64_t *ns)
{
    static const char shape[] = "00000000T000000.000Z";
    enum { FIRST_YEAR = 1970, LAST_YEAR = 2100 };

    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != shape[i])
            return NULL;

    int year = number_at(text, 0, 4);
    struct tm date = {.tm_year = year - 1900,
                      .tm_mon = number_at(text, 4, 2) - 1,
                      .tm_mday = number_at(text, 6, 2),
                      .tm_hour = number_at(text, 9, 2),
                      .tm_min = number_at(text, 11, 2),
                      .tm_sec = number_at(text, 13, 2)};
    if (year < FIRST_YEAR || year > LAST_YEAR)
        return NULL;
    *ns = (timegm(&date) * INT64_C(1000) + number_at(text, 16, 3)) * MILLISECOND;
    return text + strlen(shape);
}

char *kept_path(const char *folder, struct kept_file file)
{
    return xasprintf("%s/%s%s-%s" EXTENSION, folder, file.is_sum ? SUMS_FOLDER "/" : "",
                     format_stamp(file.start_ns).text, format_stamp(file.end_ns).text);
}

const char *parse_kept_name(const char *name, struct kept_file *file)
{
    name = parse_stamp(name, &file->start_ns);
    name = name && *name == '-' ? parse_stamp(name + 1, &file->end_ns) : NULL;
    return name && starts_with(name, EXTENSION) && file->start_ns < file->end_ns
               ? name + strlen(EXTENSION)
               : NULL;
}

static int by_start_then_length(const void *left, const void *right, void *unused)
{
    const struct kept_file *a = left, *b = right;

    (void)unused;
    if (a->start_ns != b->start_ns)
        return COMPARE(a->start_ns, b->start_ns);
    return a->end_ns != b->end_ns ? COMPARE(b->end_ns, a->end_ns) : COMPARE(b->is_sum, a->is_sum);
}

void list_kept_files(const char *folder, bool of_sums, kept_files *files)
{
    DIR *entries = opendir(of_sums ? intern_format("%s/" SUMS_FOLDER, folder) : folder);

    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct kept_file file = {.is_sum = of_sums};
        const char *rest = parse_kept_name(entry->d_name, &file);

        if (rest && !*rest)
            ARRAY_PUSH(*files, file);
    }
    closedir(entries);
    ARRAY_SORT(*files, by_start_then_length, NULL);
}

bool read_kept_file(struct profile *profile, const char *folder, struct kept_file file)
{
    char *path = kept_path(folder, file);
    struct error error;
    bool ok = read_profile(profile, path, &error);

    /* The agent may have just removed it. A sum's rounds stand in for it. */
    if (!ok && !file.is_sum && access(path, F_OK) == 0)
        complain("left out %s", error.text);
    free(path);
    profile->time_ns = file.start_ns;
    profile->duration_ns = file.end_ns - file.start_ns;
    return ok;
}

bool add_kept_files(struct stretch_sum *sum, const char *folder, const kept_files *files,
                    struct kept_file span, struct error *error)
{
    bool skips_timeline = sum->profile.timeline.is_skipped, ok = true;
    int64_t summed_until_ns = 0;

    for (size_t i = 0; ok && i < files->count; i++) {
        struct kept_file file = files->items[i];
        struct profile profile = {.timeline.is_skipped = skips_timeline};

        if (file.start_ns < span.start_ns || file.end_ns > span.end_ns ||
            file.start_ns < summed_until_ns || !read_kept_file(&profile, folder, file))
            continue;
        progress_show("reading round", i, files->count);
        for (size_t k = 0; skips_timeline && k < profile.processes.count; k++)
            timeline_forget(&profile.processes.items[k]);
        summed_until_ns = file.is_sum ? file.end_ns : summed_until_ns;
        ok = stretch_sum_take(sum, &profile, error) ||
             fail(error, "%s: %s", intern_owned(kept_path(folder, file)), error->text);
    }
    progress_clear();
    return ok;
}
