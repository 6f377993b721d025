/* Reads of this process's memory that cannot fault. The library never handles SIGSEGV, which
 * belongs to the host. */
#ifndef SAMPLER_BASE_MEMORY_H
#define SAMPLER_BASE_MEMORY_H

#include "base/sys.h"

static inline uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(SMALLEST_PAGE - 1);
}

/* Whether the page can be read at this moment. */
bool memory_is_readable(uintptr_t address);

/* Copies from memory that may be unmapped at any moment. Under a seccomp filter, where an unusual
 * system call can be fatal, it probes and then reads. */
bool memory_copy(void *copy, uintptr_t address, size_t size);

/* Whether it does so: memory that is unmapped between the probe and the read then faults. */
bool memory_copy_must_probe(void);

/* A copy for the watcher, which reads stacks that are about to be freed, and may open files. It
 * never has to probe. */
bool memory_copy_from_other_thread(void *copy, uintptr_t address, size_t size);

#endif
