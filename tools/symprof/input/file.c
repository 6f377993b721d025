#include "input/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/live_pprof.h"
#include "format/live_writer.h"
#include "format/metadata.h"
#include "input/pprof.h"
#include "input/readers.h"
#include "profile/heap.h"
#include "util/numbers.h"
#include "util/text.h"

enum { READ_SIZE = 1 << 16 };

const char *finished_name(const char *path)
{
    return intern_bytes(path,
                        strlen(path) - (ends_with(path, LIVE_SUFFIX) ? strlen(LIVE_SUFFIX) : 0));
}

const char *live_name(const char *name)
{
    return intern_format("%s" LIVE_SUFFIX, name);
}

int64_t modified_ns(const struct stat *status)
{
    return saturating_round((double)status->st_mtim.tv_sec * 1e9 + (double)status->st_mtim.tv_nsec);
}

static int64_t state_of_writer(int fd, struct bytes input)
{
    struct live_header header;
    bool is_locked = live_is_locked(fd);

    if (live_header_read(&header, input.data, input.size) != NULL)
        return is_locked ? WRITER_RUNNING : WRITER_ENDED;
    return live_writer_state(&header, is_locked);
}

bool read_live(struct profile *profile, struct bytes input, struct error *error)
{
    struct byte_buffer pprof = {0};
    const char *problem = live_to_pprof(input.data, input.size, &pprof);
    bool ok = problem ? fail(error, "not a valid live profile: %s", problem)
                      : read_pprof(profile, (struct bytes){pprof.data, pprof.size}, error);

    byte_buffer_release(&pprof);
    return ok;
}

/* While symprof samples from outside, it keeps what it has so far in a file that it locks. */
static void settle_open_recording(struct profile *profile, int64_t running)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];

        if (process->attached != 1 || process->running >= 0 || strcmp(process->end, END_OPEN) != 0)
            continue;
        process->running = running;
        if (running != WRITER_RUNNING)
            process->end = intern(END_WENT_ON);
    }
}

static bool read_content(struct profile *profile, int fd, struct bytes input, struct error *error)
{
    /* Asked first: a process that ends in between then shows its final state, not as killed. */
    int64_t running = state_of_writer(fd, input);
    bool ok = live_has_magic(input.data, input.size) ? read_live(profile, input, error)
                                                     : read_any_format(profile, input, error);

    if (ok && !profile->is_merged && profile->processes.count)
        profile->processes.items[0].running = running;
    if (ok && profile->is_merged)
        settle_open_recording(profile, running);
    return ok;
}

static bool read_stream(struct profile *profile, int fd, struct error *error)
{
    uint8_t *data = NULL;
    size_t size = 0;
    ssize_t got;

    do {
        data = xrealloc(data, 1, size + READ_SIZE);
        got = read(fd, data + size, READ_SIZE);
        size += got > 0 ? (size_t)got : 0;
    } while ((got > 0 && size <= MAX_INPUT_SIZE) || (got < 0 && errno == EINTR));

    bool ok = got < 0 ? fail(error, "%s", strerror(errno))
                      : read_content(profile, fd, (struct bytes){data, size}, error);
    free(data);
    return ok;
}

static void start_again(struct profile *profile)
{
    struct profile empty = empty_like(profile);

    profile_release(profile);
    *profile = empty;
}

static bool read_descriptor(struct profile *profile, int fd, struct error *error)
{
    struct stat status;
    void *data = MAP_FAILED;

    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED)
        return read_stream(profile, fd, error);

    bool ok = read_content(profile, fd, (struct bytes){data, (size_t)status.st_size}, error);
    munmap(data, (size_t)status.st_size);

    /* A live file may have outgrown the part that was mapped. */
    off_t mapped_size = status.st_size;
    if (ok || fstat(fd, &status) != 0 || status.st_size <= mapped_size)
        return ok;
    start_again(profile);
    return read_descriptor(profile, fd, error);
}

/* An empty live file is a process that has only just begun, or was killed as it did. */
static bool read_empty_live(struct profile *profile, const char *path, int fd)
{
    struct stat status;

    if (!ends_with(path, LIVE_SUFFIX) || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size)
        return false;
    if (strstr(base_name(path), HEAP_SUFFIX))
        profile_add_heap_types(profile, ALLOC_OBJECTS, PEAK_SPACE, 1);
    else
        profile_add_cpu_types(profile);
    profile->time_ns = modified_ns(&status);
    return true;
}

static bool read_file(struct profile *profile, const char *path, struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0)
        return fail(error, "%s: %s", path, strerror(errno));

    bool ok = read_empty_live(profile, path, fd) || read_descriptor(profile, fd, error);
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        profile->written_ns = modified_ns(&status);
    close(fd);
    if (!ok) {
        start_again(profile);
        return fail(error, "%s: %s", is_stdin ? "standard input" : path, error->text);
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        profile->processes.items[i].path = intern(is_stdin ? "standard input" : path);
        profile->processes.items[i].directory = directory_name(path);
    }
    return true;
}

static bool is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool supersedes(const struct profile *live, const struct profile *finished, const char *name)
{
    struct stat status;

    /* The legacy format has no date, and one that is flushed has no trailer to say so. */
    if (!finished->time_ns)
        return (live->processes.count && live->processes.items[0].running == WRITER_RUNNING) ||
               (stat(name, &status) == 0 && live->time_ns > modified_ns(&status));
    if (live->time_ns != finished->time_ns)
        return live->time_ns > finished->time_ns;
    return !finished->is_merged && finished->processes.count &&
           strcmp(finished->processes.items[0].end, END_NORMAL) != 0;
}

bool read_profile(struct profile *profile, const char *name, struct error *error)
{
    struct profile live = empty_like(profile);
    struct error live_error;

    if (ends_with(name, LIVE_SUFFIX)) {
        if (read_file(profile, name, error))
            return true;
        return access(name, F_OK) != 0 && is_regular(finished_name(name)) &&
               read_file(profile, finished_name(name), error);
    }
    if (strcmp(name, "-") == 0 || !is_regular(live_name(name)))
        return read_file(profile, name, error);

    /* In this order nothing is missed: a process writes NAME before it removes NAME.live. */
    bool has_live = read_file(&live, live_name(name), &live_error);
    bool has_finished = is_regular(name) && read_file(profile, name, error);

    if (has_live && (!has_finished || supersedes(&live, profile, name))) {
        profile_release(profile);
        *profile = live;
        return true;
    }
    profile_release(&live);
    if (!has_finished && !is_regular(name))
        *error = live_error;
    return has_finished;
}
