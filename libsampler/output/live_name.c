#include "output/live_name.h"

#include "base/text.h"
#include "format/metadata.h"

#include <errno.h>
#include <sys/file.h>

enum { MAX_ATTEMPTS = 100000, NEWBORN_SECONDS = 2 };

static bool read_header(int fd, struct live_header *header)
{
    struct live_header stored;
    long size = SYS(SYS_read, fd, &stored, sizeof stored);

    return size > 0 && !live_header_read(header, &stored, (size_t)size);
}

/* A link is followed, but only to a regular file: opening a device may do things. */
static int open_if_regular(const char *name, int flags)
{
    struct file_status status;
    int error = status_of_path(name, &status);

    if (error || !S_ISREG(status.mode))
        return error ? error : -EINVAL;
    return sys_open(name, flags | O_NONBLOCK);
}

bool live_name_inspect(const char *name, struct live_header *header, enum writer_state *state)
{
    int fd = open_if_regular(name, O_RDONLY);

    if (fd < 0)
        return false;

    bool is_read = read_header(fd, header);
    if (is_read)
        *state = live_writer_state(header, live_is_locked(fd));
    sys_close(fd);
    return is_read;
}

/* Looks through BASE_PID, BASE_PID_2 and so on for a name that is free, or whose live file is
 * `own`. Leaves it in `path`, with the live file's suffix. */
static bool find_spare_name(struct text *path, uint32_t pid, const struct file_status *own)
{
    size_t base_length = path->length;
    struct file_status status;

    for (unsigned attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
        path->length = base_length;
        add_pid_suffix(path, pid, attempt);

        bool has_profile = status_of_link(path->data, &status) == 0;
        text_add(path, LIVE_SUFFIX);
        if (status_of_path(path->data, &status) == 0 ? own && is_same_file(&status, own)
                                                     : !has_profile)
            return true;
    }
    return false;
}

/* Its writer may be running in another container, so the file must not be lost. */
static bool set_aside(const struct recording *recording, uint32_t pid)
{
    static char buffer[PATH_MAX];
    struct text path = text_copy(buffer, sizeof buffer, recording->base);

    return find_spare_name(&path, pid, NULL) &&
           SYS(SYS_renameat, AT_FDCWD, recording->file.name, AT_FDCWD, buffer) == 0;
}

/* With CPUPROFILE_LIVE_DIR, the name was only a link to the file. */
static void remove_with_target(const char *name, const struct live_header *header)
{
    static char target[PATH_MAX];
    const char *slash =
        read_link(name, target, sizeof target) > 0 ? text_find_last(target, '/') : NULL;

    if (slash && text_starts_with(slash + 1, LIVE_TARGET_PREFIX) && header->uid == sys_geteuid())
        sys_unlink(target);
    sys_unlink(name);
}

static bool take_over(const struct recording *recording, int fd)
{
    const char *name = recording->file.name;
    /* Holding the lock keeps two newcomers from removing each other's files. */
    bool is_locked = SYS(SYS_flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK;
    struct file_status opened, named;
    struct live_header header;

    status_of_descriptor(fd, &opened);
    status_of_path(name, &named);
    /* One that is new and empty is about to get its header. */
    if (is_locked || !is_same_file(&opened, &named) ||
        (opened.size == 0 &&
         sys_clock_ns(CLOCK_REALTIME) / NS_PER_SECOND - opened.changed_seconds < NEWBORN_SECONDS))
        return false;
    if (!read_header(fd, &header)) {
        sys_unlink(name);
        return true;
    }

    enum writer_state state = live_writer_state(&header, false);
    bool is_own = live_is_same_process(&header, &recording->description);
    if (state != WRITER_ENDED && !is_own)
        return state == WRITER_OUT_OF_SIGHT && set_aside(recording, header.pid);
    /* Never truncated: a process that still has it mapped would get SIGBUS. */
    remove_with_target(name, &header);
    return true;
}

bool live_name_take_over(const struct recording *recording)
{
    /* On NFS, only a descriptor that is open for writing can take an exclusive lock. */
    int fd = open_if_regular(recording->file.name, O_RDWR | O_NOFOLLOW);
    struct file_status status;

    if (fd < 0)
        fd = open_if_regular(recording->file.name, O_RDONLY);
    if (fd < 0) {
        if (fd != -ENOENT ||
            (status_of_link(recording->file.name, &status) == 0 && S_ISLNK(status.mode)))
            sys_unlink(recording->file.name);
        return true;
    }

    bool is_free = take_over(recording, fd);
    sys_close(fd);
    return is_free;
}

void live_name_yield_if_taken(struct recording *recording)
{
    struct live_file *file = &recording->file;

    if (!live_file_is_displaced(file))
        return;
    gate_shut(&recording->users, WAITING_IF_NEED_BE);

    struct text name = text_copy(file->name, sizeof file->name, recording->base);
    find_spare_name(&name, recording->description.pid, &file->identity);
    text_copy(recording->path, name.length - text_length(LIVE_SUFFIX) + 1, file->name);
    gate_reopen(&recording->users);
}
