#include "input/siblings.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "input/file.h"
#include "input/part_files.h"
#include "util/text.h"

/* What follows a leading "_123", or NULL. */
static const char *after_number(const char *text)
{
    size_t digits = text[0] == '_' ? strspn(text + 1, "0123456789") : 0;

    return digits ? text + 1 + digits : NULL;
}

static bool is_process_suffix(const char *text)
{
    text = after_number(text);
    if (text && *text)
        text = after_number(text);
    return text && !*text;
}

static bool is_process_or_part_suffix(const char *text)
{
    return is_process_suffix(is_part_name(text) ? intern_bytes(text, length_before_part(text))
                                                : text);
}

static int compare_names(const void *left, const void *right, void *unused)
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
        const char *suffix = strrchr(entry->d_name, '_');
        struct stat status;

        if (suffix && after_number(suffix) &&
            fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            ARRAY_PUSH(listing->names, finished_name(entry->d_name));
    }
    closedir(directory);
    ARRAY_SORT(listing->names, compare_names, NULL);
}

/* How much of a file's name is NAME. */
static size_t stem_length(const char *file, int64_t own_pid)
{
    const char *suffix = intern_format("_%" PRId64, own_pid);

    for (const char *at = strchr(file, '_'); at; at = strchr(at + 1, '_'))
        if (is_process_suffix(at) && starts_with(at, suffix) &&
            after_number(at) == at + strlen(suffix))
            return (size_t)(at - file);
    return strlen(file);
}

void list_siblings(struct folder_listing *listing, const char *name, int64_t own_pid,
                   string_list *paths)
{
    name = finished_name(name);

    const char *file = base_name(name);
    size_t stem = stem_length(file, own_pid);

    if (listing->folder != directory_name(name))
        list_folder(listing, directory_name(name));
    for (size_t i = 0; i < listing->names.count; i++) {
        const char *other = listing->names.items[i];

        if (strncmp(other, file, stem) == 0 && is_process_or_part_suffix(other + stem) &&
            strcmp(other, file) != 0 && (!i || other != listing->names.items[i - 1]))
            ARRAY_PUSH(*paths, intern_format("%.*s%s", (int)(file - name), name, other));
    }
}
