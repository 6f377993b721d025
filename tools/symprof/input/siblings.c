#include "input/siblings.h"

#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "input/file.h"
#include "util/text.h"

enum { MAX_DIGITS = 10 };

/* What follows NAME. Numbers are -1 when absent. */
struct suffix {
    int64_t rank, pid, window, part;
};

typedef bool suffix_test(struct suffix suffix);

static int64_t take_number_after(const char **text, const char *sign)
{
    size_t digits = starts_with(*text, sign) ? strspn(*text + strlen(sign), "0123456789") : 0;

    if (!digits || digits > MAX_DIGITS)
        return -1;
    *text += strlen(sign) + digits;
    return strtoll(*text - digits, NULL, 10);
}

static int64_t take_pid(const char **text)
{
    int64_t pid = take_number_after(text, "_");

    take_number_after(text, "_");
    return pid;
}

static bool parse_suffix(const char *text, struct suffix *suffix)
{
    suffix->rank =
        take_number_after(&text, starts_with(text, RANK_SUFFIX) ? RANK_SUFFIX : SLURM_RANK_SUFFIX);
    suffix->pid = take_pid(&text);
    suffix->window = take_number_after(&text, ".");
    if (suffix->window >= 0)
        take_pid(&text);
    suffix->part = take_number_after(&text, PART_SUFFIX);
    return !*text || strcmp(text, LIVE_SUFFIX) == 0;
}

bool is_suffix_of_run(const char *text)
{
    struct suffix suffix;

    return parse_suffix(text, &suffix);
}

/* The first that runs to the end of the name, and passes the test. */
static struct suffix find_suffix(const char *path, suffix_test *test)
{
    struct suffix suffix;

    for (const char *at = base_name(path); (at = strchr(at, '.')); at++)
        if (parse_suffix(at, &suffix) && test(suffix))
            return suffix;
    return (struct suffix){-1, -1, -1, -1};
}

static bool has_rank(struct suffix suffix)
{
    return suffix.rank >= 0;
}

static bool is_window(struct suffix suffix)
{
    return suffix.window >= 0;
}

static bool is_rank_alone(struct suffix suffix)
{
    return suffix.rank >= 0 && suffix.pid < 0 && suffix.window < 0 && suffix.part < 0;
}

static bool is_descendant(struct suffix suffix)
{
    return suffix.pid >= 0 && suffix.window < 0;
}

/* NAME.K_PID is a sibling, and NAME.K with another K another window of the same process. */
static bool is_window_of_another(struct suffix suffix)
{
    return suffix.window >= 0 && (suffix.pid >= 0 || suffix.rank >= 0);
}

int64_t rank_in_name(const char *path)
{
    return find_suffix(path, has_rank).rank;
}

int64_t window_in_name(const char *path)
{
    return find_suffix(path, is_window).window;
}

static int by_bytes(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int by_numbers(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static void list_folder(struct folder_listing *listing, const char *folder)
{
    DIR *directory = opendir(folder);

    listing->folder = folder;
    listing->names.count = 0;
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *last = strrchr(entry->d_name, '_');

        if ((last && isdigit((unsigned char)last[1])) || strstr(entry->d_name, RANK_SUFFIX) ||
            strstr(entry->d_name, SLURM_RANK_SUFFIX))
            ARRAY_PUSH(listing->names, intern(entry->d_name));
    }
    closedir(directory);
    ARRAY_SORT(listing->names, by_bytes, NULL);
}

static size_t first_not_before(const string_list *names, const char *stem)
{
    size_t low = 0, high = names->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(names->items[middle], stem) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* While symprof record runs, a rank's live file is a link to a folder. */
static bool can_be_read(const char *path, struct suffix suffix)
{
    struct stat status;

    return stat(path, &status) == 0 &&
           (S_ISREG(status.st_mode) ||
            (S_ISDIR(status.st_mode) && is_rank_alone(suffix) && ends_with(path, LIVE_SUFFIX)));
}

/* `stem_length` counts from the start of the file's own name. */
static void list_matching(struct folder_listing *listing, const char *name, size_t stem_length,
                          suffix_test *test, string_list *paths)
{
    const char *file = base_name(name), *stem = intern_bytes(file, stem_length);
    string_list found = {0};

    if (listing->folder != directory_name(name))
        list_folder(listing, directory_name(name));
    for (size_t i = first_not_before(&listing->names, stem);
         i < listing->names.count && starts_with(listing->names.items[i], stem); i++) {
        struct suffix suffix;

        if (!parse_suffix(listing->names.items[i] + stem_length, &suffix) || !test(suffix))
            continue;

        const char *path =
            intern_format("%.*s%s", (int)(file - name), name, listing->names.items[i]);
        if (finished_name(path) != name && can_be_read(path, suffix))
            ARRAY_PUSH(found, finished_name(path));
    }
    ARRAY_SORT(found, by_numbers, NULL);
    for (size_t i = 0; i < found.count; i++)
        if (!i || found.items[i] != found.items[i - 1])
            ARRAY_PUSH(*paths, found.items[i]);
    free((void *)found.items);
}

/* How much of a file's name is NAME. */
static size_t length_before_pid(const char *file, int64_t own_pid)
{
    for (const char *at = strchr(file, '_'); at; at = strchr(at + 1, '_')) {
        const char *end = at;

        if (take_pid(&end) == own_pid && !*end)
            return (size_t)(at - file);
    }
    return strlen(file);
}

void list_siblings(struct folder_listing *listing, const char *name, int64_t own_pid,
                   string_list *paths)
{
    name = finished_name(name);
    list_matching(listing, name, length_before_pid(base_name(name), own_pid), is_descendant, paths);
}

void list_ranks(struct folder_listing *listing, const char *name, string_list *paths)
{
    name = finished_name(name);
    list_matching(listing, name, strlen(base_name(name)), is_rank_alone, paths);
}

void list_windows(struct folder_listing *listing, const char *name, string_list *paths)
{
    name = finished_name(name);

    const char *file = base_name(name);
    if (window_in_name(file) >= 0)
        list_matching(listing, name, (size_t)(strrchr(file, '.') - file), is_window_of_another,
                      paths);
}
