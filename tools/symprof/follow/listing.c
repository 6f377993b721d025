#include "follow/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "follow/untrusted.h"
#include "input/file.h"
#include "input/siblings.h"
#include "util/text.h"

#define ANY_OWNER ((uid_t)-1)

struct folder {
    char *path;
    int fd; /* opened anew for each scan, since a service's folder may go with the service */
    bool is_used, is_given;
    unsigned failures;
};

struct followed_name {
    size_t folder;
    char *name;
};

static size_t add_folder(struct listing *listing, const char *path, bool is_given)
{
    for (size_t i = 0; i < listing->folders.count; i++)
        if (strcmp(listing->folders.items[i].path, path) == 0)
            return i;
    ARRAY_PUSH(listing->folders, (struct folder){xstrdup(path), -1, .is_given = is_given});
    return listing->folders.count - 1;
}

static int use_folder(struct folder *folder)
{
    if (folder->is_used)
        return folder->fd;
    folder->is_used = true;
    folder->fd = open_folder(folder->path);
    if (folder->fd >= 0)
        folder->failures = 0;
    else if (!folder->failures++)
        complain("waiting for %s: %s", folder->path,
                 errno == ELOOP ? "another user's symbolic link is in the way" : strerror(errno));
    return folder->fd;
}

/* Those that only links have named are dropped once no link does. */
static void close_folders(struct listing *listing)
{
    size_t kept = 0;

    for (size_t i = 0; i < listing->folders.count; i++) {
        struct folder folder = listing->folders.items[i];

        if (folder.fd >= 0)
            close(folder.fd);
        if (folder.is_given || folder.is_used)
            listing->folders.items[kept++] =
                (struct folder){folder.path, -1, false, folder.is_given, folder.failures};
        else
            free(folder.path);
    }
    listing->folders.count = kept;
    for (size_t i = 0; i < listing->files.count; i++)
        listing->files.items[i].folder = listing->files.items[i].link_folder = -1;
}

static uint32_t number_inode(struct listing *listing, const struct stat *status, bool *added)
{
    uint64_t key[] = {status->st_dev, status->st_ino};

    return key_table_add(&listing->inodes, key, sizeof(key), added);
}

static struct followed_file *list_file(struct listing *listing, const struct folder *folder,
                                       const char *name, const struct stat *status)
{
    const struct followed_file fresh = {.fd = -1, .link_folder = -1};
    bool added;
    uint32_t id = number_inode(listing, status, &added);

    if (added)
        ARRAY_PUSH(listing->files, fresh);

    struct followed_file *file = &listing->files.items[id];
    /* The inode of a file that is not held may have gone to another. */
    if (!added && file->fd < 0 && !is_unchanged(&file->status, status)) {
        followed_file_release(file);
        *file = fresh;
    }
    free(file->path);
    file->path = xasprintf("%s/%s", folder->path, name);
    file->status = *status;
    file->folder = folder->fd;
    return file;
}

/* Under CPUPROFILE_LIVE_DIR. Whoever names a file there gets it only if it is their own, except
 * that a process that has left root has files of two owners. */
static struct followed_file *list_target(struct listing *listing, const char *path, uid_t owner)
{
    const char *name = base_name(path);
    struct stat status;

    if (*path != '/' || !starts_with(name, LIVE_TARGET_PREFIX) || !ends_with(name, LIVE_SUFFIX))
        return NULL;

    size_t id = add_folder(
        listing, listing->live_folder ? listing->live_folder : directory_name(path), false);
    struct folder *folder = &listing->folders.items[id];
    if (use_folder(folder) < 0 || fstatat(folder->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode) || (owner != ANY_OWNER && status.st_uid != owner))
        return NULL;

    struct followed_file *file = list_file(listing, folder, name, &status);
    file->may_be_removed = listing->live_folder;
    return file;
}

/* What follows the profile's name in that of one of its files; NULL for any other. */
static const char *suffix_of(const struct followed_name *followed, const char *name)
{
    if (!starts_with(name, followed->name))
        return NULL;
    name += strlen(followed->name);
    name += starts_with(name, HEAP_SUFFIX) ? strlen(HEAP_SUFFIX) : 0;
    return is_suffix_of_run(name) ? name : NULL;
}

static struct followed_file *list_entry(struct listing *listing,
                                        const struct followed_name *followed, const char *name)
{
    const struct folder *folder = &listing->folders.items[followed->folder];
    const char *suffix = suffix_of(followed, name);
    int fd = folder->fd;
    struct followed_file *file = NULL;
    char target[PATH_MAX] = "";
    struct stat status;

    if (!suffix || fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return NULL;
    if (S_ISREG(status.st_mode)) {
        file = list_file(listing, folder, name, &status);
        file->may_be_removed = true;
    } else if (ends_with(name, LIVE_SUFFIX) &&
               readlinkat(fd, name, target, sizeof(target) - 1) > 0 &&
               (file = list_target(listing, target, status.st_uid ? status.st_uid : ANY_OWNER))) {
        free(file->link);
        file->link = xstrdup(name);
        file->link_folder = fd;
    }
    if (file)
        file->named_pid = strchr(suffix, '_') ? strtoll(strchr(suffix, '_') + 1, NULL, 10) : 0;
    return file;
}

static void scan_name(struct listing *listing, const struct followed_name *followed)
{
    int fd = use_folder(&listing->folders.items[followed->folder]);
    DIR *entries = fd < 0 ? NULL : fdopendir(fcntl(fd, F_DUPFD_CLOEXEC, 0));

    if (!entries)
        return;
    inotify_add_watch(listing->notices, intern_format("/proc/self/fd/%d", fd),
                      IN_CREATE | IN_MOVED_TO);
    rewinddir(entries);
    for (const struct dirent *entry; (entry = readdir(entries));)
        list_entry(listing, followed, entry->d_name);
    closedir(entries);
}

void listing_add_earlier_part(struct listing *listing, size_t id)
{
    const struct followed_file *file = &listing->files.items[id];

    if (file->parts_path && file->part > 1)
        list_target(listing,
                    intern_format("%s" PART_SUFFIX "%" PRId64 LIVE_SUFFIX, file->parts_path,
                                  file->part - 1),
                    listing->live_folder ? ANY_OWNER : file->status.st_uid);
}

void listing_scan_again(struct listing *listing)
{
    for (size_t i = 0; i < listing->names.count; i++)
        scan_name(listing, &listing->names.items[i]);
}

void listing_scan(struct listing *listing)
{
    close_folders(listing);
    listing_scan_again(listing);
}

bool listing_lacks_folder(const struct listing *listing)
{
    for (size_t i = 0; i < listing->folders.count; i++)
        if (listing->folders.items[i].failures)
            return true;
    return false;
}

void listing_drop_gone_files(struct listing *listing)
{
    size_t kept = 0;

    key_table_release(&listing->inodes);
    for (size_t i = 0; i < listing->files.count; i++) {
        struct followed_file *file = &listing->files.items[i];

        if (file->folder < 0 && file->fd < 0) {
            followed_file_release(file);
        } else {
            number_inode(listing, &file->status, NULL);
            listing->files.items[kept++] = *file;
        }
    }
    listing->files.count = kept;
}

/* A descendant's file stays until it is read, but the next run takes the first process's name. */
static void hold_if_at_risk(struct listing *listing, const struct followed_name *followed,
                            const char *name)
{
    const char *suffix = suffix_of(followed, name);

    if (!suffix || !ends_with(suffix, LIVE_SUFFIX) ||
        (*suffix == '_' && !strstr(suffix, PART_SUFFIX)))
        return;

    struct followed_file *file = list_entry(listing, followed, name);
    if (file && !file->is_done)
        followed_file_hold(file);
}

void listing_hold_new_files(struct listing *listing)
{
    _Alignas(struct inotify_event) char buffer[16 * 1024];
    ssize_t size = read(listing->notices, buffer, sizeof(buffer));
    const struct inotify_event *notice;

    for (ssize_t at = 0; at < size; at += (ssize_t)(sizeof(*notice) + notice->len)) {
        notice = (const struct inotify_event *)(buffer + at);
        for (size_t i = 0; notice->len && i < listing->names.count; i++)
            hold_if_at_risk(listing, &listing->names.items[i], notice->name);
    }
}

void listing_open(struct listing *listing, const string_list *names, const char *live_folder)
{
    listing->notices = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = finished_name(names->items[i]);
        struct followed_name followed = {add_folder(listing, directory_name(name), true),
                                         xstrdup(base_name(name))};

        ARRAY_PUSH(listing->names, followed);
    }
    if (live_folder) {
        size_t id = add_folder(listing, live_folder, true);

        listing->live_folder = listing->folders.items[id].path;
    }
}

void listing_close(struct listing *listing)
{
    close_folders(listing);
    for (size_t i = 0; i < listing->folders.count; i++)
        free(listing->folders.items[i].path);
    for (size_t i = 0; i < listing->names.count; i++)
        free(listing->names.items[i].name);
    for (size_t i = 0; i < listing->files.count; i++)
        followed_file_release(&listing->files.items[i]);
    if (listing->notices >= 0)
        close(listing->notices);
    free(listing->folders.items);
    free(listing->names.items);
    free(listing->files.items);
    key_table_release(&listing->inodes);
}
