#include "sigsafe/live_file.h"

#include "sigsafe/descriptors.h"
#include "sigsafe/sys.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { LEAST_CAPACITY = 64 * 1024 };

uint64_t file_size_limit(void)
{
    uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};

    SYS(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, limits);
    return limits[0];
}

/* Btrfs takes a new block whenever a page is written again, which no reservation covers. */
static void overwrite_in_place(int fd)
{
    const uint32_t btrfs = 0x9123683e;
    unsigned long filesystem[16] = {0}, no_copy_on_write = 0x00800000;

    if (SYS(SYS_fstatfs, fd, filesystem) == 0 && (uint32_t)filesystem[0] == btrfs)
        SYS(SYS_ioctl, fd, _IOW('f', 2, long), &no_copy_on_write);
}

static int map_file(int fd, const struct live_header *header, uint32_t capacity, void **memory)
{
    /* The lock lasts as long as the mapping, and tells readers that the writer is alive. */
    SYS(SYS_flock, fd, LOCK_EX);
    overwrite_in_place(fd);

    long result = SYS(SYS_write, fd, header, sizeof *header);
    if (result != sizeof *header)
        return result < 0 ? (int)result : -ENOSPC;
    /* Sparse, and at its full size now: the process may later lose the right to extend it. */
    result = SYS(SYS_ftruncate, fd, capacity);
    return result < 0 ? (int)result
                      : sys_mmap(memory, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
}

struct new_file {
    const char *path;
    const struct live_header *header;
    uint32_t capacity;
    void *memory;
    int error;
};

static void create_file(void *argument)
{
    struct new_file *file = argument;
    int fd = sys_open(file->path, O_RDWR | O_CREAT | O_EXCL);

    file->error = fd < 0 ? fd : map_file(fd, file->header, file->capacity, &file->memory);
    if (fd < 0)
        return;
    sys_close(fd);
    if (file->error)
        sys_unlink(file->path);
}

static int adopt_memory(struct store *store, void *memory, uint32_t capacity)
{
    SYS(SYS_madvise, memory, capacity, MADV_DONTFORK);
    SYS(SYS_madvise, memory, capacity, MADV_RANDOM); /* or a fault reads ahead through the hole */
    store_init(store, memory, capacity);
    if (store_reserve(store, sizeof(struct live_header)))
        return 0;
    SYS(SYS_munmap, memory, capacity);
    return -ENOSPC;
}

int live_file_create(struct store *store, const char *path, const struct live_header *header,
                     uint32_t capacity)
{
    uint64_t limit = file_size_limit();

    if (limit < capacity)
        capacity = (uint32_t)limit / LEAST_CAPACITY * LEAST_CAPACITY;
    if (capacity == 0)
        return -EFBIG;

    struct new_file file = {.path = path, .header = header, .capacity = capacity};
    descriptors_run_apart(create_file, &file);
    if (file.error)
        return file.error;

    int error = adopt_memory(store, file.memory, capacity);
    if (error)
        sys_unlink(path);
    return error;
}

int live_memory_create(struct store *store, const struct live_header *header, uint32_t capacity)
{
    void *memory = NULL;

    while (sys_mmap(&memory, capacity, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1) != 0) {
        capacity = capacity / 4 / LEAST_CAPACITY * LEAST_CAPACITY;
        if (capacity == 0)
            return -ENOMEM;
    }
    *(struct live_header *)memory = *header;
    return adopt_memory(store, memory, capacity);
}
