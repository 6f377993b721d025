#include "follow/tracker.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <unistd.h>

#include "follow/untrusted.h"
#include "input/file.h"
#include "input/part_files.h"
#include "input/siblings.h"
#include "util/clock.h"
#include "util/text.h"

/* An account outlasts its last file by some readings, since a listing can miss a file that is being
 * renamed; and by many more while a folder cannot be opened. */
enum { GRACE_READINGS = 3, LONG_GRACE_READINGS = 1000 };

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

struct tracker {
    ARRAY(struct followed_name) names;
    ARRAY(struct folder) folders;
    const char *live_folder;
    ARRAY(struct followed_file) files;
    struct key_table inodes; /* of those, in order */
    struct accounts accounts;
    int notices;
    bool has_told_of_links, has_told_of_removal;
};

static size_t add_folder(struct tracker *tracker, const char *path, bool is_given)
{
    for (size_t i = 0; i < tracker->folders.count; i++)
        if (strcmp(tracker->folders.items[i].path, path) == 0)
            return i;
    ARRAY_PUSH(tracker->folders, (struct folder){xstrdup(path), -1, .is_given = is_given});
    return tracker->folders.count - 1;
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
static void close_folders(struct tracker *tracker)
{
    size_t kept = 0;

    for (size_t i = 0; i < tracker->folders.count; i++) {
        struct folder folder = tracker->folders.items[i];

        if (folder.fd >= 0)
            close(folder.fd);
        if (folder.is_given || folder.is_used)
            tracker->folders.items[kept++] =
                (struct folder){folder.path, -1, false, folder.is_given, folder.failures};
        else
            free(folder.path);
    }
    tracker->folders.count = kept;
    for (size_t i = 0; i < tracker->files.count; i++)
        tracker->files.items[i].folder = tracker->files.items[i].link_folder = -1;
}

static uint32_t number_inode(struct tracker *tracker, const struct stat *status, bool *added)
{
    uint64_t key[] = {status->st_dev, status->st_ino};

    return key_table_add(&tracker->inodes, key, sizeof(key), added);
}

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static struct followed_file *list_file(struct tracker *tracker, const struct folder *folder,
                                       const char *name, const struct stat *status)
{
    const struct followed_file fresh = {.fd = -1, .link_folder = -1};
    bool added;
    uint32_t id = number_inode(tracker, status, &added);

    if (added)
        ARRAY_PUSH(tracker->files, fresh);

    struct followed_file *file = &tracker->files.items[id];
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
static struct followed_file *list_target(struct tracker *tracker, const char *path, uid_t owner)
{
    const char *name = base_name(path);
    struct stat status;

    if (*path != '/' || !starts_with(name, LIVE_TARGET_PREFIX) || !ends_with(name, LIVE_SUFFIX))
        return NULL;

    size_t id = add_folder(
        tracker, tracker->live_folder ? tracker->live_folder : directory_name(path), false);
    struct folder *folder = &tracker->folders.items[id];
    if (use_folder(folder) < 0 || fstatat(folder->fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode) || (owner != ANY_OWNER && status.st_uid != owner))
        return NULL;

    struct followed_file *file = list_file(tracker, folder, name, &status);
    file->may_be_removed = tracker->live_folder;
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

static struct followed_file *list_entry(struct tracker *tracker,
                                        const struct followed_name *followed, const char *name)
{
    const struct folder *folder = &tracker->folders.items[followed->folder];
    const char *suffix = suffix_of(followed, name);
    int fd = folder->fd;
    struct followed_file *file = NULL;
    char target[PATH_MAX] = "";
    struct stat status;

    if (!suffix || fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return NULL;
    if (S_ISREG(status.st_mode)) {
        file = list_file(tracker, folder, name, &status);
        file->may_be_removed = true;
    } else if (ends_with(name, LIVE_SUFFIX) &&
               readlinkat(fd, name, target, sizeof(target) - 1) > 0 &&
               (file = list_target(tracker, target, status.st_uid ? status.st_uid : ANY_OWNER))) {
        free(file->link);
        file->link = xstrdup(name);
        file->link_folder = fd;
    }
    if (file)
        file->named_pid = strchr(suffix, '_') ? strtoll(strchr(suffix, '_') + 1, NULL, 10) : 0;
    return file;
}

static void scan_name(struct tracker *tracker, const struct followed_name *followed)
{
    int fd = use_folder(&tracker->folders.items[followed->folder]);
    DIR *entries = fd < 0 ? NULL : fdopendir(fcntl(fd, F_DUPFD_CLOEXEC, 0));

    if (!entries)
        return;
    inotify_add_watch(tracker->notices, intern_format("/proc/self/fd/%d", fd),
                      IN_CREATE | IN_MOVED_TO);
    rewinddir(entries);
    for (const struct dirent *entry; (entry = readdir(entries));)
        list_entry(tracker, followed, entry->d_name);
    closedir(entries);
}

/* Only a file's own facts say where its earlier parts are, if they are not beside the profile.
 * Those that are found join the list, and lead on to theirs. */
static void list_earlier_part(struct tracker *tracker, size_t id)
{
    const struct followed_file *file = &tracker->files.items[id];

    if (file->parts_path && file->part > 1)
        list_target(tracker,
                    intern_format("%s" PART_SUFFIX "%" PRId64 LIVE_SUFFIX, file->parts_path,
                                  file->part - 1),
                    tracker->live_folder ? ANY_OWNER : file->status.st_uid);
}

static void scan(struct tracker *tracker)
{
    close_folders(tracker);
    for (size_t i = 0; i < tracker->names.count; i++)
        scan_name(tracker, &tracker->names.items[i]);
}

static void read_files(struct tracker *tracker, struct reading *reading, size_t first)
{
    for (size_t i = first; i < tracker->files.count; i++) {
        if (!tracker->files.items[i].is_done)
            followed_file_read(&tracker->files.items[i], reading);
        list_earlier_part(tracker, i);
    }
}

static bool has_place(const struct accounts *accounts, uint64_t place)
{
    for (size_t i = 0; i < accounts->list.count; i++)
        if (accounts->list.items[i]->totals.place == place)
            return true;
    return false;
}

static void tell_of_lost_parts(struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->files.count; i++) {
        struct followed_file *file = &tracker->files.items[i];

        if (!file->earlier_place || has_place(&tracker->accounts, file->earlier_place)) {
            file->earlier_place = 0;
        } else if (++file->earlier_searches > GRACE_READINGS) {
            complain("%s: part %" PRId64 " of process %" PRId64 " was removed before it was read. "
                     "If that was while it was followed, raise CPUPROFILE_MAX_STORES",
                     file->path, file->part - 1, file->pid);
            file->earlier_place = 0;
        }
    }
}

static void forget_what_is_gone(struct tracker *tracker)
{
    struct accounts *accounts = &tracker->accounts;
    unsigned grace = GRACE_READINGS;
    size_t kept = 0;

    for (size_t i = 0; i < tracker->folders.count; i++)
        grace = tracker->folders.items[i].failures ? LONG_GRACE_READINGS : grace;
    key_table_release(&tracker->inodes);
    for (size_t i = 0; i < tracker->files.count; i++) {
        struct followed_file *file = &tracker->files.items[i];
        struct account *account = accounts_find(accounts, file->store);

        if (file->folder < 0 && file->fd < 0) {
            followed_file_release(file);
            continue;
        }
        if (account)
            account->absences = 0;
        grace = file->failures && !file->is_done ? LONG_GRACE_READINGS : grace;
        number_inode(tracker, &file->status, NULL);
        tracker->files.items[kept++] = *file;
    }
    tracker->files.count = kept;
    for (size_t i = accounts->list.count; i-- > 0;)
        if (accounts->list.items[i]->absences++ > grace)
            accounts_remove(accounts, accounts->list.items[i]->totals.store);
}

int64_t tracker_read(struct tracker *tracker, struct stretch_sink sink, int64_t after_ns)
{
    const int64_t millisecond = 1000000;
    int64_t now_ns = (MAX(epoch_ns(), after_ns) / millisecond + 1) * millisecond;
    struct reading reading = {&tracker->accounts, sink, now_ns, false};

    scan(tracker);
    read_files(tracker, &reading, 0);
    /* A heap's blocks in use go with it to the next part, which may be newer than the scan. */
    if (reading.has_seen_move) {
        size_t known = tracker->files.count;

        for (size_t i = 0; i < tracker->names.count; i++)
            scan_name(tracker, &tracker->names.items[i]);
        read_files(tracker, &reading, known);
    }
    tell_of_lost_parts(tracker);
    forget_what_is_gone(tracker);
    return reading.now_ns;
}

int tracker_fd(const struct tracker *tracker)
{
    return tracker->notices;
}

/* A descendant's file stays until it is read, but the next run takes the first process's name. */
static void hold_if_at_risk(struct tracker *tracker, const struct followed_name *followed,
                            const char *name)
{
    const char *suffix = suffix_of(followed, name);

    if (!suffix || !ends_with(suffix, LIVE_SUFFIX) ||
        (*suffix == '_' && !strstr(suffix, PART_SUFFIX)))
        return;

    struct followed_file *file = list_entry(tracker, followed, name);
    if (file && !file->is_done)
        followed_file_hold(file);
}

void tracker_hold_new_files(struct tracker *tracker)
{
    _Alignas(struct inotify_event) char buffer[16 * 1024];
    ssize_t size = read(tracker->notices, buffer, sizeof(buffer));
    const struct inotify_event *notice;

    for (ssize_t at = 0; at < size; at += (ssize_t)(sizeof(*notice) + notice->len)) {
        notice = (const struct inotify_event *)(buffer + at);
        for (size_t i = 0; notice->len && i < tracker->names.count; i++)
            hold_if_at_risk(tracker, &tracker->names.items[i], notice->name);
    }
}

/* The first process's files are left to the next run, and one that merely has a likely name to its
 * owner. */
static bool is_disposable(const struct followed_file *file)
{
    return file->is_spent && file->folder >= 0 && !file->earlier_place &&
           (file->named_pid == file->pid || is_part_name(finished_name(file->path)));
}

static bool remove_file(const struct followed_file *file)
{
    const char *name = base_name(file->path);
    struct stat status;

    if (fstatat(file->folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_same_inode(&status, &file->status) || !is_unchanged(&status, &file->status))
        return true;
    return unlinkat(file->folder, name, 0) == 0 &&
           (file->link_folder < 0 || unlinkat(file->link_folder, file->link, 0) == 0);
}

void tracker_tidy(struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->files.count; i++) {
        const struct followed_file *file = &tracker->files.items[i];

        if (!is_disposable(file))
            continue;
        if (!file->may_be_removed && !tracker->has_told_of_links) {
            complain("%s is read but stays: nothing is removed through a link. To have that folder "
                     "tidied, name it with --live-dir",
                     file->path);
            tracker->has_told_of_links = true;
        }
        if (file->may_be_removed && !remove_file(file) && !tracker->has_told_of_removal) {
            complain("cannot remove %s: %s. Such files will pile up", file->path, strerror(errno));
            tracker->has_told_of_removal = true;
        }
    }
}

struct tracker *tracker_open(const string_list *names, const char *live_folder)
{
    struct tracker *tracker = xcalloc(1, sizeof(*tracker));

    tracker->notices = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = finished_name(names->items[i]);
        struct followed_name followed = {add_folder(tracker, directory_name(name), true),
                                         xstrdup(base_name(name))};

        ARRAY_PUSH(tracker->names, followed);
    }
    if (live_folder) {
        size_t id = add_folder(tracker, live_folder, true);

        tracker->live_folder = tracker->folders.items[id].path;
    }
    return tracker;
}

struct accounts *tracker_accounts(struct tracker *tracker)
{
    return &tracker->accounts;
}

void tracker_close(struct tracker *tracker)
{
    close_folders(tracker);
    for (size_t i = 0; i < tracker->folders.count; i++)
        free(tracker->folders.items[i].path);
    for (size_t i = 0; i < tracker->names.count; i++)
        free(tracker->names.items[i].name);
    for (size_t i = 0; i < tracker->files.count; i++)
        followed_file_release(&tracker->files.items[i]);
    if (tracker->notices >= 0)
        close(tracker->notices);
    free(tracker->folders.items);
    free(tracker->names.items);
    free(tracker->files.items);
    key_table_release(&tracker->inodes);
    accounts_release(&tracker->accounts);
    free(tracker);
}
