#include "sigsafe/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/uio.h>

static atomic_bool must_probe;

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(SMALLEST_PAGE - 1);
}

/* The kernel reads the new mask before it finds that the request makes no sense. */
static bool is_readable(uintptr_t page)
{
    return SYS(SYS_rt_sigprocmask, -1, page, NULL, sizeof(signal_bits)) == -EINVAL;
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
        if ((i == 0 || (address + i) % SMALLEST_PAGE == 0) && !is_readable(page_of(address + i)))
            return false;
        ((char *)copy)[i] = ((const volatile char *)address)[i];
    }
    return true;
}

static bool read_from_copy(struct page_copy *copy, uintptr_t address, uintptr_t *value)
{
    if (!copy->address || copy->address != page_of(address)) {
        copy->address = 0;
        if (!memory_copy(copy->words, page_of(address), sizeof copy->words))
            return false;
        copy->address = page_of(address);
    }
    *value = copy->words[address % SMALLEST_PAGE / sizeof(uintptr_t)];
    return true;
}

bool stack_read_elsewhere(struct stack_reader *reader, uintptr_t address, uintptr_t *value)
{
    if (address % sizeof(uintptr_t) != 0 || address < SMALLEST_PAGE)
        return false;
    if (reader->other_thread)
        return read_from_copy(reader->other_thread, address, value);
    if (page_of(address) != reader->probed_page) {
        if (!is_readable(page_of(address)))
            return false;
        reader->probed_page = page_of(address);
    }
    *value = *(const uintptr_t *)address;
    return true;
}

bool stack_read_guess(struct stack_reader *reader, uintptr_t live_address, uintptr_t address,
                      uintptr_t *value)
{
    /* The thread's own stack stays mapped, but a host can put guard pages inside it. */
    if (reader->other_thread || stack_is_trusted(reader, address))
        return stack_read_elsewhere(reader, address, value);
    /* So does any other that the thread is running on. */
    if (page_of(address) == page_of(live_address))
        return stack_read_elsewhere(reader, address, value);
    return address % sizeof(uintptr_t) == 0 && address >= SMALLEST_PAGE &&
           memory_copy(value, address, sizeof *value);
}
