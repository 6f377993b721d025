#include "base/address_space.h"

#include "base/descriptors.h"
#include "base/proc.h"
#include "base/sys.h"

#include <stdatomic.h>
#include <sys/resource.h>

/* Enough for a small profile of a few threads. */
enum { ALWAYS_ALLOWED = 1024 * 1024 };

static atomic_size_t held;

static uint64_t limit(void)
{
    const uint64_t addressable = sizeof(void *) == 4 ? UINT64_C(3) << 30 : UINT64_MAX;
    uint64_t allowed = sys_limit(RLIMIT_AS);

    return allowed < addressable ? allowed : addressable;
}

bool address_space_is_limited(void)
{
    return sys_limit(RLIMIT_AS) != UINT64_MAX;
}

static void read_mapped_size(void *size)
{
    *(uint64_t *)size = proc_stat_of(0).mapped_bytes;
}

bool address_space_take(size_t size, enum address_share share)
{
    uint64_t wanted = atomic_fetch_add(&held, size) + (uint64_t)size, mapped = 0;
    uint64_t most = wanted > ALWAYS_ALLOWED ? limit() : UINT64_MAX;

    if (most == UINT64_MAX)
        return true;
    if (address_space_is_limited())
        run_with_private_descriptors(read_mapped_size, &mapped);
    if (wanted <= most / share && mapped + size + wanted <= most)
        return true;
    held -= size;
    return false;
}

void address_space_take_anyway(size_t size)
{
    held += size;
}

void address_space_return(size_t size)
{
    held -= size;
}
