#include "output/profile_file.h"

#include "base/error_text.h"
#include "output/descriptor.h"
#include "output/destination.h"
#include "output/gzip.h"
#include "output/legacy.h"
#include "output/live_name.h"
#include "output/message.h"
#include "store/room.h"

#include <errno.h>

enum { OPEN_IN_PLACE = O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK };

static bool is_root(const struct recording *recording)
{
    return recording->description.flags & LIVE_FLAG_ROOT;
}

static bool is_stream(const char *path)
{
    struct file_status status;

    return status_of_path(path, &status) == 0 && (S_ISFIFO(status.mode) || S_ISCHR(status.mode));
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

static int make_store(struct recording *recording)
{
    enum { ATTEMPTS = 3 };
    int error = -EEXIST;

    if (path_has_no_neighbours(recording->path))
        return recording_use_memory(recording, 0);
    for (int i = 0; i < ATTEMPTS && (error = recording_create_live_file(recording)) == -EEXIST;
         i++) {
        if (!live_name_take_over(recording))
            return -EBUSY;
    }
    return error ? recording_use_memory(recording, error) : 0;
}

int profile_file_begin(struct profile_file *file)
{
    struct recording *recording = file->recording;
    struct file_status status;

    file->is_special = status_of_link(recording->path, &status) == 0 && !S_ISREG(status.mode);

    int error = make_store(recording);
    if (!error && (error = empty_output(recording->path)))
        live_file_remove(&recording->file);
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
    struct file_status status;

    if (status_of_link(path, &status) == 0 && S_ISREG(status.mode) &&
        SYS(SYS_renameat2, AT_FDCWD, temporary, AT_FDCWD, path, EXCHANGE) == 0)
        return 0;
    return (int)SYS(SYS_renameat, AT_FDCWD, temporary, AT_FDCWD, path);
}

int replace_file(const char *path, const struct byte_buffer *content)
{
    static char buffer[PATH_MAX];
    struct text temporary = text_copy(buffer, sizeof buffer, path);

    text_add(&temporary, ".tmp");
    text_add_number(&temporary, (uint64_t)sys_getpid(), 10);
    sys_unlink(buffer);

    int error = write_file(buffer, O_WRONLY | O_CREAT | O_EXCL, content);
    if (!error)
        error = put_in_place(buffer, path);
    sys_unlink(buffer);
    return error;
}

static int save(const struct profile_file *file, const struct byte_buffer *content)
{
    const struct recording *recording = file->recording;

    if (file->is_special && is_root(recording))
        return write_file(recording->path, OPEN_IN_PLACE, content);

    int error = replace_file(recording->path, content);
    /* The file may be writable where its folder is not, or be a mount of its own. */
    if (is_root(recording) && (error == -EACCES || error == -EPERM || error == -EROFS ||
                               error == -EBUSY || error == -ENAMETOOLONG))
        return write_file(recording->path, OPEN_IN_PLACE | O_NOFOLLOW, content);
    return error;
}

static void compress_piece(void *gzip, const struct byte_buffer *piece)
{
    gzip_add(gzip, piece, false);
}

const char *store_to_gzipped_pprof(const struct store *store, const struct pprof_ending *ending,
                                   struct byte_buffer *content)
{
    struct gzip gzip = {.out = content};
    struct byte_buffer rest = {0};
    const char *problem = live_to_pprof_ending(store->header, store->capacity, ending,
                                               &(struct pprof_drain){compress_piece, &gzip}, &rest);

    gzip_add(&gzip, &rest, true);
    byte_buffer_release(&rest);
    return !problem && content->failed ? "out of memory" : problem;
}

static const char *encode(const struct profile_file *file, enum live_end end,
                          struct byte_buffer *content)
{
    struct recording *recording = file->recording;
    const struct store *store = &recording->store;

    /* The store cannot grow while it is read, so frequent flushes must let it do so in between. */
    if (recording->needs_room)
        recording_make_room(recording, WAITING_IF_NEED_BE);
    if (!recording_enter(recording, WAITING_IF_NEED_BE))
        return "out of memory";
    recording_update_header(recording);

    const char *problem =
        file->format == FORMAT_LEGACY
            ? live_to_legacy(store->header, store->capacity, content)
            : store_to_gzipped_pprof(store, &(struct pprof_ending){end, NULL}, content);
    recording_leave(recording);
    return problem;
}

static bool write_profile(const struct profile_file *file, enum live_end end)
{
    struct recording *recording = file->recording;
    struct byte_buffer content = {0};

    live_name_yield_if_taken(recording);

    const char *problem = encode(file, end, &content);
    int error = problem ? 0 : save(file, &content);
    byte_buffer_release(&content);
    if (error)
        problem = error == -ENXIO ? "nothing is reading from it" : error_text(-error);
    if (problem && !recording->file.exists)
        MESSAGE("cannot write ", recording->path, ": ", problem, "; the samples are not saved");
    else if (problem)
        MESSAGE("cannot write ", recording->path, ": ", problem, "; symprof can read the ",
                recording->is_in_file ? "" : "first ", "samples in ", recording->file.name);
    return !problem;
}

static bool has_content(struct recording *recording)
{
    if (!recording_enter(recording, WAITING_IF_NEED_BE))
        return false;

    const struct live_header *header = recording->store.header;
    bool has_any = __atomic_load_n(&header->sampled, __ATOMIC_RELAXED) || header->part > 1;
    recording_leave(recording);
    return has_any || is_root(recording);
}

/* Returns whether the profile was written. A live file that could not grow is then out of date. */
static bool write_and_drop_stale_file(const struct profile_file *file, enum live_end end)
{
    bool is_written = write_profile(file, end);

    if (is_written && !file->recording->is_in_file)
        live_file_remove(&file->recording->file);
    return is_written;
}

void profile_file_flush(const struct profile_file *file)
{
    /* A stream cannot take back one profile to receive the next. */
    if (has_content(file->recording) && !is_stream(file->recording->path))
        write_and_drop_stale_file(file, LIVE_END_FLUSHED);
}

void profile_file_leave(const struct profile_file *file, enum live_end end)
{
    struct recording *recording = file->recording;

    if (recording->state != RECORDING_WITH_STORE)
        return;
    recording_check_folder(recording);
    recording_mark_end(recording, end);
    if (recording_is_newly_sandboxed(recording))
        return;
    if (!has_content(recording))
        live_file_remove(&recording->file);
    else if (!recording->is_in_file && (end == LIVE_END_NORMAL || !file->is_special))
        write_and_drop_stale_file(file, end);
}

void profile_file_return(const struct profile_file *file)
{
    struct recording *recording = file->recording;

    if (recording->state == RECORDING_WITH_STORE && recording->is_in_file &&
        !recording->file.exists)
        recording_replace_store(recording);
    else
        recording_mark_end(recording, LIVE_END_OPEN);
    if (recording->may_have_lost_folder)
        recording_secure_file(recording);
}

bool profile_file_finish(const struct profile_file *file)
{
    struct recording *recording = file->recording;
    bool is_wanted = has_content(recording);

    recording_check_folder(recording);

    bool is_written = is_wanted && write_profile(file, LIVE_END_NORMAL);
    if (is_written == is_wanted)
        live_file_remove(&recording->file);
    if (recording->file.exists)
        recording_mark_end(recording, LIVE_END_NORMAL);
    recording_end(recording);
    return is_written;
}
