#include "follow/followed_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "follow/untrusted.h"
#include "format/live_writer.h"
#include "util/clock.h"
#include "util/text.h"

/* A file is marked as ended for the duration of an exec or of daemon(), which may yet fail. */
#define SETTLING_SECONDS 1.0

/* A file may be caught while it is being written. */
enum { ATTEMPTS = 2 };

bool is_live_file(const struct followed_file *file)
{
    return ends_with(file->path, LIVE_SUFFIX);
}

bool followed_file_hold(struct followed_file *file)
{
    errno = ENOENT;
    if (file->fd < 0 && file->folder >= 0)
        file->fd = open_listed_file(file->folder, base_name(file->path), &file->status);
    return file->fd >= 0;
}

static void let_go(struct followed_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

static bool is_from_before_boot(const struct live_header *header)
{
    double boot = seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME);

    return (double)(header->start_ns + header->wall_ns) / 1e9 < boot;
}

/* A writer that is out of sight counts as running, unless its file shows otherwise. */
static bool is_running(struct followed_file *file, const struct live_header *header,
                       bool is_unlinked)
{
    bool has_lock = header->flags & LIVE_FLAG_LOCKED;

    if (has_lock ? !live_is_locked(file->fd) : header->end != LIVE_END_OPEN)
        return false;
    /* The lock is enough, so one search for the process will do. */
    if (file->visible_pid > 0 || !file->store || !has_lock)
        file->visible_pid = live_find_writer(header, file->visible_pid);
    if (has_lock || file->visible_pid)
        return true;
    return !is_unlinked && !is_from_before_boot(header) &&
           live_writer_state(header, false) != WRITER_ENDED;
}

static bool read_header(int fd, struct live_header *header, struct error *error)
{
    struct live_header stored;
    const char *problem =
        live_header_read(header, &stored, copy_from_file(fd, &stored, sizeof(stored)));

    if (problem)
        fail(error, "%s", problem);
    return !problem;
}

static bool read_live_file(struct followed_file *file, struct profile *profile, struct error *error)
{
    struct live_header header;
    struct stat status;

    if (!read_header(file->fd, &header, error))
        return false;

    /* Asked first, so that the reading that finds a writer ended has all its samples. */
    bool is_unlinked = fstat(file->fd, &status) == 0 && !status.st_nlink;
    bool runs = is_running(file, &header, is_unlinked);
    if (!read_header(file->fd, &header, error) ||
        !cursor_read(&file->cursor, file->fd, &header, profile, error))
        return false;
    if (!runs)
        file->visible_pid = 0;
    /* It may have been extended since it was listed, which find_origin must see. */
    if (fstat(file->fd, &status) == 0)
        file->status = status;
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];

        process->running = runs ? WRITER_RUNNING : WRITER_ENDED;
        /* A writer that has written its profile removes the live file without marking it. */
        if (!runs && is_unlinked && header.end == LIVE_END_OPEN)
            process->end = intern(END_NORMAL);
    }
    return true;
}

static bool read_finished_file(const struct followed_file *file, struct profile *profile,
                               struct error *error)
{
    bool ok = read_untrusted_pprof(file->fd, profile, error);

    for (size_t i = 0; i < profile->processes.count; i++)
        profile->processes.items[i].running = WRITER_ENDED;
    return ok;
}

static void remember_writer(struct followed_file *file, const struct process *process,
                            const struct account *account)
{
    file->store = account->totals.store;
    file->pid = process->pid;
    file->part = process->last_part;
    if (!account->read_ns && file->part > 1)
        file->earlier_place = place_in_parts(process, file->part - 1);
    if (!file->parts_path && *process->parts_path)
        file->parts_path = xstrdup(process->parts_path);
}

static void pass_on(struct followed_file *file, struct reading *reading, enum stream stream,
                    struct profile *profile, bool is_whole)
{
    struct process *process = profile->processes.items;
    struct account *account = accounts_get(reading->accounts, store_id(process));
    struct account_totals before = account->totals;
    bool is_live = is_live_file(file), has_finished = strcmp(process->end, END_NORMAL) == 0;
    bool has_moved_on = strcmp(process->end, END_MOVED_ON) == 0;
    bool is_settled = strcmp(process->end, END_OPEN) == 0 ||
                      (file->ended_at && monotonic_seconds() - file->ended_at >= SETTLING_SECONDS);
    struct origin origin = find_origin(&file->writer, &file->status, is_live, file->visible_pid);

    remember_writer(file, process, account);
    /* Without a lock, only its profile shows that a process has stopped sampling but runs on. */
    if (account->totals.is_closed && file->folder < 0)
        process->running = WRITER_ENDED;
    if (process->running != WRITER_ENDED)
        file->ended_at = 0;
    else if (!file->ended_at)
        file->ended_at = monotonic_seconds();
    file->is_spent = !is_live || has_moved_on || (file->ended_at && is_settled);
    reading->has_seen_move |= has_moved_on && !before.is_closed;
    account->totals.place = place_in_parts(process, file->part);
    if (is_live || has_finished)
        account->totals.is_closed = file->ended_at > 0;

    process->path = intern(file->path);
    process->directory = directory_name(file->path);
    account_enter(account, profile, is_whole);
    file->account_version = account->version;
    make_stretch(profile, account, reading->now_ns);
    account->is_changed |= memcmp(&before, &account->totals, sizeof(before)) != 0;
    if (profile->samples.count || process->cpu_ns > 0 || (is_live && !file->ended_at) ||
        account->totals.is_closed != before.is_closed)
        reading->sink.take(reading->sink.target, stream, profile, &origin);
}

static bool try_reading(struct followed_file *file, struct reading *reading, struct error *error)
{
    const struct account *account = accounts_find(reading->accounts, file->store);
    struct profile profile = {0};
    enum stream stream;

    /* Another file of the store, such as a flushed profile, has given samples since. */
    if (!account || account->version != file->account_version)
        cursor_release(&file->cursor);

    bool is_whole = !file->cursor.has_read;
    bool ok = (is_live_file(file) ? read_live_file(file, &profile, error)
                                  : read_finished_file(file, &profile, error)) &&
              find_stream(&profile, &stream, error);
    if (ok)
        pass_on(file, reading, stream, &profile, is_whole);
    else
        cursor_release(&file->cursor);
    profile_release(&profile);
    return ok;
}

void followed_file_read(struct followed_file *file, struct reading *reading)
{
    struct stat status;
    struct error error;

    if (!followed_file_hold(file) && errno == ENOENT)
        return;
    /* A process empties its profile when it starts, and makes its live file before the header. */
    if (file->fd >= 0 && fstat(file->fd, &status) == 0 && !status.st_size) {
        if (file->folder < 0 || !is_live_file(file))
            let_go(file);
        return;
    }
    if (file->fd < 0 ? fail(&error, "%s", strerror(errno)) : try_reading(file, reading, &error)) {
        file->failures = 0;
        file->is_done = file->is_spent;
    } else if (++file->failures == ATTEMPTS) {
        complain("cannot follow %s: %s", file->path, error.text);
    }
    if (file->failures >= ATTEMPTS)
        file->is_done = file->fd >= 0;
    if (file->is_done)
        cursor_release(&file->cursor);
    if (file->is_done || (file->ended_at && !file->failures) || !is_live_file(file))
        let_go(file);
}

void followed_file_release(struct followed_file *file)
{
    let_go(file);
    cursor_release(&file->cursor);
    free(file->path);
    free(file->link);
    free(file->parts_path);
}
