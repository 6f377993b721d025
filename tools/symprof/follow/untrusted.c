#include "follow/untrusted.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "input/gunzip.h"
#include "input/pprof.h"

enum { MAX_LINKS = 40, PLACE = O_PATH | O_CLOEXEC };

/* Closes `old`, keeps errno, and returns `next`. */
static int replace(int old, int next)
{
    int cause = errno;

    if (old >= 0)
        close(old);
    errno = cause;
    return next;
}

static int walk(int start, const char *path, int *links);

static int step(int folder, const char *name, int *links)
{
    int fd = openat(folder, name, PLACE | O_NOFOLLOW);
    struct stat status;
    struct statfs system;
    char target[PATH_MAX] = "";

    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISLNK(status.st_mode))
        return fd;
    if (fstatfs(fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
        return replace(fd, openat(folder, name, PLACE));
    errno = ELOOP;
    if ((status.st_uid != 0 && status.st_uid != geteuid()) || ++*links > MAX_LINKS ||
        readlinkat(fd, "", target, sizeof(target) - 1) < 0)
        return replace(fd, -1);
    return replace(fd, walk(folder, target, links));
}

static int walk(int start, const char *path, int *links)
{
    char *copy = xstrdup(path), *rest = copy;
    int fd = openat(start, *path == '/' ? "/" : ".", PLACE);

    for (const char *name; fd >= 0 && (name = strsep(&rest, "/"));)
        if (*name)
            fd = replace(fd, step(fd, name, links));
    free(copy);
    return fd;
}

int open_folder(const char *path)
{
    int links = 0, place = walk(AT_FDCWD, path, &links);

    return place < 0 ? -1 : replace(place, openat(place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

/* Merely opening a device or a FIFO can have effects, so the file is held and checked first. */
int open_listed_file(int folder, const char *name, const struct stat *expected)
{
    int place = openat(folder, name, PLACE | O_NOFOLLOW);
    struct stat status;
    char path[32];

    if (place < 0)
        return -1;
    errno = ENOENT;
    if (fstat(place, &status) != 0 || !S_ISREG(status.st_mode) || !is_same_inode(&status, expected))
        return replace(place, -1);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", place);
    return replace(place, open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

size_t copy_from_file(int fd, void *bytes, size_t size)
{
    size_t done = 0;

    for (ssize_t got; done < size; done += (size_t)got)
        if ((got = pread(fd, (char *)bytes + done, size - done, (off_t)done)) <= 0)
            break;
    return done;
}

bool read_untrusted_pprof(int fd, struct profile *profile, struct error *error)
{
    struct stat status;

    if (fstat(fd, &status) != 0 || status.st_size > MAX_FOLLOWED_SIZE)
        return fail(error, "it is larger than %d MiB", MAX_FOLLOWED_SIZE >> 20);

    uint8_t *packed = xrealloc(NULL, 1, (size_t)status.st_size);
    struct bytes bytes = {packed, copy_from_file(fd, packed, (size_t)status.st_size)};
    bool is_gzipped = begins_with(bytes, "\x1f\x8b");
    bool ok = is_gzipped && gunzip(&bytes, error) && read_pprof(profile, bytes, error);

    if (bytes.data != packed)
        free((void *)bytes.data);
    free(packed);
    return is_gzipped
               ? ok
               : fail(error, "it is not a gzipped pprof file, as libsampler writes by default");
}
