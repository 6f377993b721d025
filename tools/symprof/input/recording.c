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

static int is_raw_profile(const struct dirent *entry)
{
    /* A process that was killed while saving leaves a temporary file, and its live one too. */
    return starts_with(entry->d_name, RAW_PROFILE_NAME) && !strstr(entry->d_name, ".tmp");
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

static bool add_profiles(const char *folder, string_list *paths)
{
    string_list raw_folders = list_folder(folder, is_raw_folder);
    bool found = raw_folders.count == 1;
    string_list files =
        found ? list_folder(raw_folders.items[0], is_raw_profile) : (string_list){0};

    for (size_t i = 0; i < files.count; i++) {
        const char *name = finished_name(files.items[i]);
        struct stat status;
        /* NAME is empty until its process ends, and NAME.live while it is being created. */
        bool is_empty = stat(files.items[i], &status) == 0 && status.st_size == 0;

        if (!is_empty && (!paths->count || paths->items[paths->count - 1] != name))
            ARRAY_PUSH(*paths, name);
    }
    free((void *)files.items);
    free((void *)raw_folders.items);
    return found;
}

bool list_recording(const char *name, string_list *paths)
{
    return add_profiles(live_name(name), paths) || add_profiles(name, paths);
}
