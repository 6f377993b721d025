#include "input/recording.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "input/file.h"
#include "util/text.h"

static int is_raw_folder(const struct dirent *entry)
{
    return starts_with(entry->d_name, RAW_FOLDER_PREFIX);
}

/* A process that was killed while saving leaves a temporary file, and its live one too. */
static bool is_profile_named(const struct dirent *entry, const char *prefix)
{
    return starts_with(entry->d_name, prefix) && !strstr(entry->d_name, ".tmp");
}

static int is_time_profile(const struct dirent *entry)
{
    return is_profile_named(entry, RAW_PROFILE_NAME);
}

static int is_heap_profile(const struct dirent *entry)
{
    return is_profile_named(entry, RAW_HEAP_PREFIX HEAP_SUFFIX);
}

static string_list list_folder(const char *folder, int (*wanted)(const struct dirent *))
{
    string_list paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, wanted, versionsort);

    for (int i = 0; i < count; i++) {
        ARRAY_PUSH(paths, intern_format("%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return paths;
}

static void add_files(const char *folder, int (*wanted)(const struct dirent *), string_list *paths)
{
    string_list files = list_folder(folder, wanted);

    for (size_t i = 0; i < files.count; i++) {
        const char *name = finished_name(files.items[i]);
        struct stat status;
        /* NAME is empty until its process ends, and NAME.live while it is being created. */
        bool is_empty = stat(files.items[i], &status) == 0 && status.st_size == 0;

        if (!is_empty && (!paths->count || paths->items[paths->count - 1] != name))
            ARRAY_PUSH(*paths, name);
    }
    free((void *)files.items);
}

static bool add_profiles(const char *folder, string_list *paths)
{
    string_list raw_folders = list_folder(folder, is_raw_folder);
    bool found = raw_folders.count == 1;

    if (found) {
        add_files(raw_folders.items[0], is_time_profile, paths);
        add_files(raw_folders.items[0], is_heap_profile, paths);
    }
    free((void *)raw_folders.items);
    return found;
}

bool list_recording(const char *name, string_list *paths)
{
    return add_profiles(live_name(name), paths) || add_profiles(name, paths);
}

static bool is_of_heap(const char *path)
{
    return starts_with(base_name(path), RAW_HEAP_PREFIX);
}

bool is_recorded_root(const string_list *paths, size_t index)
{
    return !index || is_of_heap(paths->items[index]) != is_of_heap(paths->items[index - 1]);
}
