#include "commands/agent/keep/shelf.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/pprof_writer.h"
#include "util/folders.h"
#include "util/text.h"

#define STAGED ".tmp"

enum { BLOCK_SIZE = 4096 };

static char *staged_path(const char *folder, struct kept_file file)
{
    char *path = kept_path(folder, file), *staged = xasprintf("%s" STAGED, path);

    free(path);
    return staged;
}

bool stage_file(const char *folder, struct kept_file file, const struct profile *profile,
                struct error *error)
{
    char *path = staged_path(folder, file);

    unlink(path);

    FILE *out = fopen(path, "wxe");
    if (out)
        pprof_write(profile, out);

    bool ok = (out && !(ferror(out) | fclose(out))) ||
              fail(error, "cannot write in %s: %s", folder, strerror(errno));
    if (!ok)
        unlink(path);
    free(path);
    return ok;
}

void discard_staged_file(const char *folder, struct kept_file file)
{
    char *path = staged_path(folder, file);

    unlink(path);
    free(path);
}

bool publish_staged_file(const char *folder, struct kept_file file)
{
    char *staged = staged_path(folder, file), *path = kept_path(folder, file);
    bool ok = rename(staged, path) == 0;

    if (!ok)
        complain("cannot write %s: %s", path, strerror(errno));
    free(staged);
    free(path);
    return ok;
}

static void settle_staged_files(const char *folder, bool of_sums, int64_t committed_ns)
{
    DIR *entries = opendir(of_sums ? intern_format("%s/" SUMS_FOLDER, folder) : folder);

    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        struct kept_file file = {.is_sum = of_sums};
        const char *rest = parse_kept_name(entry->d_name, &file);

        if (!rest || strcmp(rest, STAGED) != 0)
            continue;
        if (!of_sums && file.end_ns == committed_ns)
            publish_staged_file(folder, file);
        else
            discard_staged_file(folder, file);
    }
    if (entries)
        closedir(entries);
}

static void measure_new_files(const char *folder, struct sized_files *list)
{
    while (list->sizes.count < list->files.count) {
        char *path = kept_path(folder, list->files.items[list->sizes.count]);
        struct stat status = {0};

        lstat(path, &status);
        free(path);
        ARRAY_PUSH(list->sizes, (status.st_size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE);
        list->bytes += list->sizes.items[list->sizes.count - 1];
    }
}

static void release_list(struct sized_files *list)
{
    free(list->files.items);
    free(list->sizes.items);
    *list = (struct sized_files){0};
}

void shelf_list_sums(struct shelf *shelf)
{
    release_list(&shelf->sums);
    list_kept_files(shelf->folder, true, &shelf->sums.files);
    measure_new_files(shelf->folder, &shelf->sums);
}

bool shelf_open(struct shelf *shelf, const char *keep_folder, enum stream stream,
                int64_t committed_ns, struct error *error)
{
    *shelf = (struct shelf){.folder = xasprintf("%s/%s", keep_folder, stream_name(stream))};
    if (!make_folders(intern_format("%s/" SUMS_FOLDER, shelf->folder), ACCESSPERMS, error))
        return false;
    settle_staged_files(shelf->folder, false, committed_ns);
    settle_staged_files(shelf->folder, true, committed_ns);
    list_kept_files(shelf->folder, false, &shelf->rounds.files);
    measure_new_files(shelf->folder, &shelf->rounds);
    shelf_list_sums(shelf);
    return true;
}

void shelf_close(struct shelf *shelf)
{
    release_list(&shelf->rounds);
    release_list(&shelf->sums);
    free(shelf->folder);
}

void shelf_add(struct shelf *shelf, struct kept_file round)
{
    if (!publish_staged_file(shelf->folder, round))
        return;
    ARRAY_PUSH(shelf->rounds.files, round);
    measure_new_files(shelf->folder, &shelf->rounds);
}

static const struct kept_file *oldest_in(const struct sized_files *list)
{
    return list->first < list->files.count ? &list->files.items[list->first] : NULL;
}

const struct kept_file *shelf_oldest(const struct shelf *shelf)
{
    return oldest_in(&shelf->rounds);
}

static void remove_oldest_in(const char *folder, struct sized_files *list)
{
    char *path = kept_path(folder, *oldest_in(list));

    unlink(path);
    free(path);
    list->bytes -= list->sizes.items[list->first++];

    size_t left = list->files.count - list->first;
    if (list->first < left)
        return;
    memmove(list->files.items, list->files.items + list->first, left * sizeof(*list->files.items));
    memmove(list->sizes.items, list->sizes.items + list->first, left * sizeof(*list->sizes.items));
    list->files.count = list->sizes.count = left;
    list->first = 0;
}

void shelf_remove_oldest(struct shelf *shelf)
{
    while (oldest_in(&shelf->sums) &&
           oldest_in(&shelf->sums)->start_ns < shelf_oldest(shelf)->end_ns)
        remove_oldest_in(shelf->folder, &shelf->sums);
    remove_oldest_in(shelf->folder, &shelf->rounds);
}
