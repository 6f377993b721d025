#include "base/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/uio.h>

#include "base/valgrind.h"

static atomic_bool is_kernel_copy_closed;

/* Returns the number of bytes copied, or -EPERM if this way is closed. */
static long copy_by_kernel(void *copy, uintptr_t address, size_t size)
{
    struct iovec local = {copy, size}, remote = {(void *)address, size};

    if (address + size < address)
        return -EFAULT;
    /* The host may have sandboxed itself since we last looked. */
    if (!is_kernel_copy_closed && !has_seccomp_filter()) {
        long copied = SYS(SYS_process_vm_readv, sys_gettid(), &local, 1, &remote, 1, 0);

        if (copied >= 0 || copied == -EFAULT)
            return copied;
    }
    is_kernel_copy_closed = true;
    return -EPERM;
}

bool memory_is_readable(uintptr_t address)
{
    char byte;
    /* valgrind would print a warning for each of the usual probes. */
    long copied = runs_under_valgrind() ? copy_by_kernel(&byte, address, 1) : -EPERM;

    if (copied != -EPERM)
        return copied == 1;
    /* The kernel reads the new mask before it finds that the request makes no sense. */
    return SYS(SYS_rt_sigprocmask, -1, page_of(address), NULL, sizeof(signal_bits)) == -EINVAL;
}

bool memory_copy(void *copy, uintptr_t address, size_t size)
{
    long copied = copy_by_kernel(copy, address, size);

    if (copied != -EPERM)
        return copied == (long)size;
    for (size_t i = 0; i < size; i++) {
        if ((i == 0 || (address + i) % SMALLEST_PAGE == 0) && !memory_is_readable(address + i))
            return false;
        ((char *)copy)[i] = ((const volatile char *)address)[i];
    }
    return true;
}

bool memory_copy_must_probe(void)
{
    return is_kernel_copy_closed || has_seccomp_filter();
}

bool memory_copy_from_other_thread(void *copy, uintptr_t address, size_t size)
{
    long copied = copy_by_kernel(copy, address, size);
    int fd = copied == -EPERM ? sys_open("/proc/thread-self/mem", O_RDONLY) : -1;

    if (fd >= 0) {
        copied = SYS(SYS_pread64, fd, copy, size, address, 0); /* i386 takes two halves */
        sys_close(fd);
    }
    return copied == (long)size;
}
