#include "threads/record_memory.h"

#include "base/address_space.h"
#include "modules/own_modules.h"

enum {
    SMALLEST_ALTERNATE_STACK = 64 * 1024,
    LARGEST_ALTERNATE_STACK = sizeof(void *) == 8 ? 1024 * 1024 : 256 * 1024,
    /* Each new slab adds this part of what there is, so little lies unused. */
    GROWTH_DIVISOR = 8,
    /* Before Linux 6.13 a guard splits its mapping in two, so only the first threads get one. */
    MAX_SPLITTING_GUARDS = 64,
    GUARD_INSTALL = 102,
};

/* In the first page of its own memory. */
struct slab {
    size_t size;
    atomic_size_t used;
};

static struct slab *_Atomic newest_slab;
static atomic_size_t total_size;
static atomic_uint splitting_guards;

/* The host's SA_ONSTACK handlers run on it too, where the host has none of its own. They would
 * otherwise have had to fit in the thread's stack. */
uint32_t alternate_stack_size_for(size_t stack_size)
{
    uint32_t size = SMALLEST_ALTERNATE_STACK;

    if (address_space_is_limited())
        return newest_slab ? size : 4 * size;
    while (size < LARGEST_ALTERNATE_STACK && (!stack_size || size < stack_size))
        size *= 4;
    return size;
}

static char *cut_from(struct slab *slab, size_t size)
{
    for (size_t used = slab ? slab->used : 0; slab && size <= slab->size - used;) {
        if (atomic_compare_exchange_weak(&slab->used, &used, used + size))
            return (char *)slab + used;
    }
    return NULL;
}

static char *cut_from_new_slab(size_t size, size_t count)
{
    size_t head = program_layout()->page_size, slab_size = head + count * size;
    void *memory = NULL;

    if (!address_space_take(slab_size, SHARE_FOR_THREADS))
        return NULL;
    if (sys_map_memory(&memory, slab_size) != 0) {
        address_space_return(slab_size);
        return NULL;
    }
    SYS(SYS_madvise, memory, slab_size, MADV_NOHUGEPAGE); /* few of its pages are ever touched */
    total_size += slab_size;
    if (count > 1 || !newest_slab) {
        struct slab *slab = memory;

        slab->size = slab_size;
        slab->used = head + size;
        newest_slab = slab;
    }
    return (char *)memory + head;
}

struct thread *map_thread_record(uint32_t alternate_stack_size)
{
    size_t page_size = program_layout()->page_size;
    size_t offset = page_size + alternate_stack_size + HANDLER_STACK_SIZE;
    size_t size = (offset + sizeof(struct thread) + page_size - 1) / page_size * page_size;
    size_t count = total_size / GROWTH_DIVISOR / size;
    char *memory = cut_from(newest_slab, size);

    if (!memory && count > 1)
        memory = cut_from_new_slab(size, count);
    if (!memory)
        memory = cut_from_new_slab(size, 1);
    if (!memory)
        return NULL;
    if (SYS(SYS_madvise, memory, page_size, GUARD_INSTALL) != 0 &&
        splitting_guards++ < MAX_SPLITTING_GUARDS)
        SYS(SYS_mprotect, memory, page_size, PROT_NONE);

    struct thread *thread = (struct thread *)(memory + offset);
    thread->alternate_stack_size = alternate_stack_size;
    return thread;
}
