#include "store/live_file.h"

#include "base/text.h"
#include "format/live_header.h"
#include "format/metadata.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/ioctl.h>

static const uint32_t btrfs = 0x9123683e;

static const char *path_of(const struct live_file *file)
{
    return file->target[0] ? file->target : file->name;
}

static uint32_t file_system_of(int fd)
{
    unsigned long description[32] = {0}; /* struct statfs, which begins with the type */

    SYS(SYS_fstatfs, fd, description);
    return (uint32_t)description[0];
}

/* A lock lasts as long as the mapping only where that refers to the very file that was opened. On a
 * stacked file system, such as a container's overlayfs, it refers to the one below. */
static bool keeps_locks(uint32_t type)
{
    const uint32_t ext4 = 0xef53, xfs = 0x58465342, tmpfs = 0x01021994, nfs = 0x6969,
                   zfs = 0x2fc12fc1, f2fs = 0xf2f52010;

    return type == ext4 || type == xfs || type == btrfs || type == tmpfs || type == nfs ||
           type == zfs || type == f2fs;
}

static int fill_and_map(int fd, struct live_header header, uint32_t size, void **memory)
{
    uint32_t type = file_system_of(fd);
    unsigned long no_copy_on_write = 0x00800000;

    /* A heap's store stays mapped in forked children, where a lock would outlast its writer. */
    if (!live_is_of_heap(&header) && SYS(SYS_flock, fd, LOCK_EX | LOCK_NB) == 0 &&
        keeps_locks(type))
        header.flags |= LIVE_FLAG_LOCKED;
    /* Btrfs takes a new block whenever a page is written again, which no reservation covers. */
    if (type == btrfs)
        SYS(SYS_ioctl, fd, _IOW('f', 2, long), &no_copy_on_write);

    long result = SYS(SYS_write, fd, &header, sizeof header);
    if (result != sizeof header)
        return result < 0 ? (int)result : -ENOSPC;
    result = SYS(SYS_ftruncate, fd, size);
    return result < 0 ? (int)result
                      : sys_mmap(memory, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
}

int live_file_create(struct live_file *file, const struct live_header *header, uint32_t size,
                     void **memory)
{
    uint64_t limit = file_size_limit();

    file->size = limit < size ? (uint32_t)limit / SMALLEST_PAGE * SMALLEST_PAGE : size;
    if (!file->size)
        return -EFBIG;

    int fd = sys_open(path_of(file), O_RDWR | O_CREAT | O_EXCL);
    if (fd < 0)
        return fd;

    int error = fill_and_map(fd, *header, file->size, memory);
    status_of_descriptor(fd, &file->identity);
    sys_close(fd);
    /* The first part's link serves the later ones, which must not wait for the profile's disk. */
    if (!error && file->target[0] && header->part == 1 &&
        (error = (int)SYS(SYS_symlinkat, file->target, AT_FDCWD, file->name)))
        SYS(SYS_munmap, *memory, file->size);
    if (error)
        sys_unlink(path_of(file));
    file->exists = !error;
    return error;
}

int live_file_resize(struct live_file *file, uint32_t size)
{
    struct file_status status;

    if (size > file_size_limit())
        return -EFBIG;

    int fd = sys_open(path_of(file), O_RDWR | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return fd;
    status_of_descriptor(fd, &status);

    int error =
        is_same_file(&status, &file->identity) ? (int)SYS(SYS_ftruncate, fd, size) : -ENOENT;
    sys_close(fd);
    if (!error)
        file->size = size;
    return error;
}

static bool is_in_place(const struct live_file *file, const char *path)
{
    struct file_status status;

    return status_of_path(path, &status) == 0 && is_same_file(&status, &file->identity);
}

static const char *part_path(const struct live_file *file, uint32_t part, char buffer[PATH_MAX])
{
    struct text path = text_copy(buffer, PATH_MAX, path_of(file));

    path.length -= sizeof LIVE_SUFFIX - 1;
    text_add(&path, PART_SUFFIX);
    text_add_number(&path, part, 10);
    text_add(&path, LIVE_SUFFIX);
    return buffer;
}

int live_file_set_aside(struct live_file *file, uint32_t part, uint32_t kept)
{
    char path[PATH_MAX];

    if (!is_in_place(file, path_of(file)))
        return -ENOENT;

    int error =
        (int)SYS(SYS_renameat, AT_FDCWD, path_of(file), AT_FDCWD, part_path(file, part, path));
    if (error)
        return error;
    file->exists = false;
    if (part > kept)
        sys_unlink(part_path(file, part - kept, path));
    return 0;
}

bool live_file_is_displaced(const struct live_file *file)
{
    struct file_status status;

    return file->exists && status_of_path(file->name, &status) == 0 && S_ISREG(status.mode) &&
           !is_same_file(&status, &file->identity);
}

void live_file_remove(struct live_file *file)
{
    if (file->exists && is_in_place(file, file->name))
        sys_unlink(file->name);
    if (file->exists && file->target[0] && is_in_place(file, file->target))
        sys_unlink(file->target);
    file->exists = file->exists && is_in_place(file, path_of(file));
}
