#include "base/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/uio.h>

static atomic_bool must_probe;

/* The kernel reads the new mask before it finds that the request makes no sense. */
bool memory_is_readable(uintptr_t address)
{
    return SYS(SYS_rt_sigprocmask, -1, page_of(address), NULL, sizeof(signal_bits)) == -EINVAL;
}

bool memory_copy(void *copy, uintptr_t address, size_t size)
{
    if (address + size < address)
        return false;
    /* The host may have sandboxed itself since we last looked. */
    if (!must_probe && has_seccomp_filter())
        must_probe = true;
    if (!must_probe) {
        struct iovec local = {copy, size}, remote = {(void *)address, size};
        long copied = SYS(SYS_process_vm_readv, sys_gettid(), &local, 1, &remote, 1, 0);

        if (copied >= 0 || copied == -EFAULT)
            return copied == (long)size;
        must_probe = true;
    }
    for (size_t i = 0; i < size; i++) {
        if ((i == 0 || (address + i) % SMALLEST_PAGE == 0) && !memory_is_readable(address + i))
            return false;
        ((char *)copy)[i] = ((const volatile char *)address)[i];
    }
    return true;
}
