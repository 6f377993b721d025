#include "output/profile_file.h"

#include "format/error_text.h"
#include "format/live_pprof.h"
#include "format/metadata.h"
#include "format/text.h"
#include "output/descriptor.h"
#include "output/gzip.h"
#include "output/legacy.h"
#include "output/message.h"
#include "sigsafe/sys.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { OPEN_IN_PLACE = O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK };

/* Whether the user's path was a link, a FIFO or a device at the start. It is then written through,
 * and not replaced; one that is planted later is not followed. */
static bool is_special;
static unsigned special_serial;

bool path_has_no_neighbours(const char *path)
{
    const char *slash = strrchr(path, '/');

    return (slash == path + 4 && strncmp(path, "/dev/", 5) == 0) ||
           strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/", 6) == 0;
}

static bool is_stream(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

static int empty_output(const char *path)
{
    /* Opening a FIFO, and closing it again, would tell its reader that all has been said. */
    if (is_stream(path))
        return 0;

    int fd = sys_open(path, OPEN_IN_PLACE);
    if (fd >= 0)
        sys_close(fd);
    return fd < 0 ? fd : 0;
}

static void close_store(struct recording *recording)
{
    recording->state = STORE_FAILED;
    SYS(SYS_munmap, recording->store.header, recording->store.capacity);
}

/* Removes an earlier run's live file, and never truncates it: a process that still has it mapped
 * would get SIGBUS. Holding its lock keeps two newcomers from removing each other's. */
static bool remove_if_abandoned(const char *path)
{
    int fd = sys_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    struct stat status = {0};
    bool is_in_use = fd >= 0 && SYS(SYS_flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK;

    /* One that is new and empty is about to be locked. */
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        is_in_use |=
            status.st_nlink == 0 || (status.st_size == 0 && time(NULL) - status.st_ctime < 2);
    if (!is_in_use && fd != -ENOENT)
        sys_unlink(path);
    if (fd >= 0)
        sys_close(fd);
    return !is_in_use;
}

static int open_store(struct recording *recording)
{
    int error = recording->live_path[0] ? recording_create_live_file(recording) : 0;

    if (error == -EEXIST) {
        if (!remove_if_abandoned(recording->live_path))
            return -EBUSY;
        error = recording_create_live_file(recording);
        if (error == -EEXIST && !remove_if_abandoned(recording->live_path))
            return -EBUSY;
    }
    return recording_finish_opening(recording, error);
}

int profile_file_begin(struct recording *recording)
{
    struct stat status;

    is_special = lstat(recording->path, &status) == 0 && !S_ISREG(status.st_mode);
    special_serial = recording->serial;
    if (!path_has_no_neighbours(recording->path)) {
        struct text live_path = text_in(recording->live_path, sizeof recording->live_path);

        text_add(&live_path, recording->path);
        text_add(&live_path, LIVE_SUFFIX);
    }

    int error = open_store(recording);
    if (error)
        return error;
    error = empty_output(recording->path);
    if (error) {
        if (recording->live_path[0])
            sys_unlink(recording->live_path);
        close_store(recording);
    }
    return error;
}

static int write_file(const char *path, int flags, const struct byte_buffer *content)
{
    int fd = sys_open(path, flags);

    if (fd < 0)
        return fd;

    int error = write_all(fd, content->data, content->size);
    long close_error = SYS(SYS_close, fd);
    return error ? error : (int)close_error;
}

/* Swapping the names spares the exit the wait for the disk that ext4 adds to a replacing rename. */
static int put_in_place(const char *temporary, const char *path)
{
    enum { EXCHANGE = 1 << 1 };
    struct stat status;

    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        SYS(SYS_renameat2, AT_FDCWD, temporary, AT_FDCWD, path, EXCHANGE) == 0)
        return 0;
    return (int)SYS(SYS_renameat, AT_FDCWD, temporary, AT_FDCWD, path);
}

static int replace_file(const char *path, const struct byte_buffer *content)
{
    static char buffer[PATH_MAX];
    struct text temporary = text_in(buffer, sizeof buffer);

    text_add(&temporary, path);
    text_add(&temporary, ".tmp");
    text_add_number(&temporary, (uint64_t)sys_getpid(), 10);
    sys_unlink(buffer);

    int error = write_file(buffer, O_WRONLY | O_CREAT | O_EXCL, content);
    if (!error)
        error = put_in_place(buffer, path);
    sys_unlink(buffer);
    return error;
}

static int save(const struct recording *recording, const struct byte_buffer *content)
{
    if (is_special && special_serial == recording->serial)
        return write_file(recording->path, OPEN_IN_PLACE, content);

    int error = replace_file(recording->path, content);
    /* The file may be writable where its folder is not, or be a mount of its own. */
    if ((recording->description.flags & LIVE_FLAG_ROOT) &&
        (error == -EACCES || error == -EPERM || error == -EROFS || error == -EBUSY ||
         error == -ENAMETOOLONG))
        return write_file(recording->path, OPEN_IN_PLACE | O_NOFOLLOW, content);
    return error;
}

static const char *encode(const struct store *store, enum profile_format format, enum live_end end,
                          struct byte_buffer *content)
{
    struct byte_buffer bare = {0};

    if (format == FORMAT_LEGACY)
        return live_to_legacy(store->header, store->capacity, content);

    const char *problem = live_to_pprof_ending(store->header, store->capacity, end, &bare);
    if (!problem && !gzip_compress(&bare, content))
        problem = "out of memory";
    byte_buffer_release(&bare);
    return problem;
}

static bool write_profile(struct recording *recording, enum profile_format format,
                          enum live_end end)
{
    struct byte_buffer content = {0};

    recording_refresh(recording);

    const char *problem = encode(&recording->store, format, end, &content);
    int error = problem ? 0 : save(recording, &content);
    byte_buffer_release(&content);
    if (error)
        problem = error == -ENXIO ? "nothing is reading from it" : error_text(-error);
    if (problem)
        MESSAGE("cannot write ", recording->path, ": ", problem,
                recording->live_path[0] ? "; symprof can read the samples in "
                                        : "; the samples are not saved",
                recording->live_path);
    return !problem;
}

static bool has_content(const struct recording *recording)
{
    return recording->state == STORE_OPEN &&
           (recording->store.header->sampled || (recording->description.flags & LIVE_FLAG_ROOT));
}

void profile_file_flush(struct recording *recording, enum profile_format format)
{
    /* A stream cannot take back one profile to receive the next. */
    if (has_content(recording) && !is_stream(recording->path))
        write_profile(recording, format, LIVE_END_FLUSHED);
}

bool profile_file_finish(struct recording *recording, enum profile_format format)
{
    if (recording->state != STORE_OPEN)
        return false;
    recording->store.header->end = LIVE_END_NORMAL;

    bool is_wanted = has_content(recording);
    bool is_written = is_wanted && write_profile(recording, format, LIVE_END_NORMAL);
    if (is_written == is_wanted && recording->live_path[0])
        sys_unlink(recording->live_path);
    close_store(recording);
    return is_written;
}
