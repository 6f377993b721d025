/* mmap and its kin, for HEAP_PROFILE_MMAP. An allocator calls these under its own locks, and
 * perhaps from inside our lookup of it. So they look nothing up, and go to the kernel until that is
 * done. */
#include "base/process.h"
#include "interpose/heap/counting.h"
#include "sources/heap/upkeep.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

static bool counts_mappings(void)
{
    return heap_status.is_on && heap_status.settings->counts_mappings && heap_is_own();
}

/* The blocks that the allocator cuts from its mappings are counted already. */
static bool is_to_count(const struct call_site *site)
{
    return !is_in_own_work && !(heap_status.settings->counts_blocks && is_allocator_code(site->pc));
}

static size_t in_pages(size_t size)
{
    return size + -size % (size_t)getpagesize();
}

static long with_errno(long result)
{
    if ((unsigned long)result <= -4096UL)
        return result;
    errno = (int)-result;
    return -1;
}

static void *map_directly(void *address, size_t size, int protection, int flags, int fd,
                          int64_t offset)
{
#ifdef SYS_mmap2
    long result = offset % SMALLEST_PAGE ? -EINVAL
                                         : SYS(SYS_mmap2, address, size, protection, flags, fd,
                                               offset / SMALLEST_PAGE);
#else
    long result = SYS(SYS_mmap, address, size, protection, flags, fd, offset);
#endif
    return (void *)with_errno(result);
}

/* A mapping that cannot be accessed only reserves addresses. */
static void note_mapping(void *start, size_t size, int protection, int flags,
                         const struct call_site *site)
{
    if ((flags & MAP_ANONYMOUS) && protection != PROT_NONE && is_to_count(site))
        heap_record_mapping((uintptr_t)start, in_pages(size), site);
    else if (flags & MAP_FIXED)
        heap_release_range((uintptr_t)start, in_pages(size));
}

#define WRAP_MMAP(symbol, offset_type)                                                       \
    HEAP_WRAPPER(                                                                            \
        void *, symbol,                                                                      \
        (void *address, size_t size, int protection, int flags, int fd, offset_type offset)) \
    {                                                                                        \
        __typeof__(&wrapper_of_##symbol) real = entry_if_found(ENTRY_##symbol);              \
        void *start = real ? real(address, size, protection, flags, fd, offset)              \
                           : map_directly(address, size, protection, flags, fd, offset);     \
        struct call_site site = CALL_SITE();                                                 \
                                                                                             \
        if (start != MAP_FAILED && counts_mappings())                                        \
            note_mapping(start, size, protection, flags, &site);                             \
        return start;                                                                        \
    }

#ifdef __GLIBC__
WRAP_MMAP(mmap, long)
WRAP_MMAP(mmap64, int64_t)
#else
WRAP_MMAP(mmap, off_t)
#endif

/* Does nothing for a range that the kernel will refuse. */
static struct released release_range(void *start, size_t size)
{
    uintptr_t address = (uintptr_t)start;

    return counts_mappings() && in_pages(address) == address && address + in_pages(size) > address
               ? heap_release_range(address, in_pages(size))
               : (struct released){0};
}

HEAP_WRAPPER(int, munmap, (void *start, size_t size))
{
    __typeof__(&wrapper_of_munmap) real = entry_if_found(ENTRY_munmap);
    struct released old = release_range(start, size);
    int result = real ? real(start, size) : (int)with_errno(SYS(SYS_munmap, start, size));

    if (result != 0)
        heap_undo_release((uintptr_t)start, &old);
    return result;
}

HEAP_WRAPPER(void *, mremap, (void *start, size_t old_size, size_t size, int flags, ...))
{
    __typeof__(&wrapper_of_mremap) real = entry_if_found(ENTRY_mremap);
    struct released old = release_range(start, old_size);
    struct call_site site = CALL_SITE();
    va_list rest;

    /* The kernel reads it only under some flags. */
    va_start(rest, flags);
    void *wanted = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);

    void *moved = real ? real(start, old_size, size, flags, wanted)
                       : (void *)with_errno(SYS(SYS_mremap, start, old_size, size, flags, wanted));
    if (moved == MAP_FAILED)
        heap_undo_release((uintptr_t)start, &old);
    else if (old.sampled.tally)
        heap_record_mapping((uintptr_t)moved, in_pages(size), &site);
    else if (flags & MREMAP_FIXED)
        release_range(moved, size);
    return moved;
}
