#include "follow/tracker.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "follow/listing.h"
#include "follow/untrusted.h"
#include "input/file.h"
#include "input/part_files.h"
#include "util/clock.h"
#include "util/text.h"

/* An account outlasts its last file by some readings, since a listing can miss a file that is being
 * renamed; and by many more while a folder or a file cannot be opened. */
enum { GRACE_READINGS = 3, LONG_GRACE_READINGS = 1000 };

struct tracker {
    struct listing listing;
    struct accounts accounts;
    bool has_told_of_links, has_told_of_removal;
};

static void read_files(struct tracker *tracker, struct reading *reading, size_t first)
{
    for (size_t i = first; i < tracker->listing.files.count; i++) {
        if (!tracker->listing.files.items[i].is_done)
            followed_file_read(&tracker->listing.files.items[i], reading);
        listing_add_earlier_part(&tracker->listing, i);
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
    for (size_t i = 0; i < tracker->listing.files.count; i++) {
        struct followed_file *file = &tracker->listing.files.items[i];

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
    bool is_in_doubt = listing_lacks_folder(&tracker->listing);

    listing_drop_gone_files(&tracker->listing);
    for (size_t i = 0; i < tracker->listing.files.count; i++) {
        const struct followed_file *file = &tracker->listing.files.items[i];
        struct account *account = accounts_find(accounts, file->store);

        if (account)
            account->absences = 0;
        is_in_doubt |= file->failures && !file->is_done;
    }
    for (size_t i = accounts->list.count; i-- > 0;)
        if (accounts->list.items[i]->absences++ >
            (is_in_doubt ? LONG_GRACE_READINGS : GRACE_READINGS))
            accounts_remove(accounts, accounts->list.items[i]->totals.store);
}

int64_t tracker_read(struct tracker *tracker, struct stretch_sink sink, int64_t after_ns)
{
    const int64_t millisecond = 1000000;
    int64_t now_ns = (MAX(epoch_ns(), after_ns) / millisecond + 1) * millisecond;
    struct reading reading = {&tracker->accounts, sink, now_ns, false};

    listing_scan(&tracker->listing);
    read_files(tracker, &reading, 0);
    /* A heap's blocks in use go with it to the next part, which may be newer than the scan. */
    if (reading.has_seen_move) {
        size_t known = tracker->listing.files.count;

        listing_scan_again(&tracker->listing);
        read_files(tracker, &reading, known);
    }
    tell_of_lost_parts(tracker);
    forget_what_is_gone(tracker);
    return reading.now_ns;
}

int tracker_fd(const struct tracker *tracker)
{
    return tracker->listing.notices;
}

void tracker_hold_new_files(struct tracker *tracker)
{
    listing_hold_new_files(&tracker->listing);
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
    for (size_t i = 0; i < tracker->listing.files.count; i++) {
        const struct followed_file *file = &tracker->listing.files.items[i];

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

    listing_open(&tracker->listing, names, live_folder);
    return tracker;
}

struct accounts *tracker_accounts(struct tracker *tracker)
{
    return &tracker->accounts;
}

void tracker_close(struct tracker *tracker)
{
    listing_close(&tracker->listing);
    accounts_release(&tracker->accounts);
    free(tracker);
}
