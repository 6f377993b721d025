#include "util/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/text.h"

static bool make_folder(const char *path, mode_t mode)
{
    struct stat status;

    if (mkdir(path, mode) == 0)
        return true;
    if (errno != EEXIST || stat(path, &status) != 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode);
}

bool make_folders(const char *path, mode_t mode, struct error *error)
{
    if (make_folder(path, mode))
        return true;
    if (errno == ENOENT && strchr(path, '/') &&
        !make_folders(directory_name(path), ACCESSPERMS, error))
        return false;
    return make_folder(path, mode) ||
           fail(error, "cannot make the folder %s: %s", path, strerror(errno));
}

/* A holder that was killed a moment ago may not have gone yet. */
static bool lock_folder(int fd)
{
    enum { TRIES = 40, PAUSE_US = 50000 };

    for (int i = 0; i < TRIES; i++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        usleep(PAUSE_US);
    }
    return false;
}

int claim_folder(const char *path, mode_t mode, struct error *error)
{
    if (!make_folders(path, mode, error))
        return -1;

    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && lock_folder(fd))
        return fd;
    fail(error, "%s: %s", path, fd < 0 ? strerror(errno) : "another agent is using it");
    if (fd >= 0)
        close(fd);
    return -1;
}
