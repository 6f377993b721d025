#include "base/files.h"

#include <dirent.h>
#include <sys/resource.h>

/* The kernel's struct stat, which the C libraries' may not match. */
#if defined(__x86_64__)
struct kernel_stat {
    uint64_t device, inode, links;
    uint32_t mode, owners[3];
    uint64_t special, size, blocks[2], other_times[4], changed, rest[4];
};
#elif defined(__aarch64__)
struct kernel_stat {
    uint64_t device, inode;
    uint32_t mode, links, owners[2];
    uint64_t special[2], size, blocks[2], other_times[4], changed, rest[2];
};
#else
struct __attribute__((packed)) kernel_stat {
    uint64_t device, short_inode;
    uint32_t mode, links, owners[2], special[3];
    uint64_t size;
    uint32_t blocks[3], other_times[4], changed, rest;
    uint64_t inode;
};
#undef SYS_newfstatat
#define SYS_newfstatat SYS_fstatat64
#endif

static int status_at(int fd, const char *path, int flags, struct file_status *status)
{
    struct kernel_stat raw = {0};
    int error = (int)SYS(SYS_newfstatat, fd, path, &raw, flags);

    *status = (struct file_status){raw.device,           raw.inode, raw.size,
                                   (int64_t)raw.changed, raw.mode,  (uint32_t)raw.links};
    return error;
}

int status_of_path(const char *path, struct file_status *status)
{
    return status_at(AT_FDCWD, path, 0, status);
}

int status_of_link(const char *path, struct file_status *status)
{
    return status_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, status);
}

int status_of_descriptor(int fd, struct file_status *status)
{
    return status_at(fd, "", AT_EMPTY_PATH, status);
}

long read_link(const char *path, char *target, size_t capacity)
{
    long length = SYS(SYS_readlinkat, AT_FDCWD, path, target, capacity - 1);

    target[length > 0 ? length : 0] = '\0';
    return length;
}

bool find_in_folder(const char *folder, bool (*visit)(const char *name, void *argument),
                    void *argument)
{
    int fd = sys_open(folder, O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent) char entries[1024];
    bool is_found = false;
    long size;

    if (fd < 0)
        return false;
    while (!is_found && (size = SYS(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size && !is_found;) {
            const struct dirent *entry = (const struct dirent *)(entries + at);

            is_found = visit(entry->d_name, argument);
            at += entry->d_reclen;
        }
    }
    sys_close(fd);
    return is_found;
}

uint64_t file_size_limit(void)
{
    return sys_limit(RLIMIT_FSIZE);
}
