#include "util/huge_pages.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_SIZE = 2 << 20, HEAP_STEP = 32 << 20 };

static char *heap_start; /* NULL until use_huge_pages_for_heap */
static char *_Atomic advised_heap_end;

static void advise_huge_pages(void *memory, size_t size)
{
    size_t offset = (uintptr_t)memory % (size_t)getpagesize();

    madvise((char *)memory - offset, size + offset, MADV_HUGEPAGE);
}

static void advise_grown_heap(void)
{
    char *end = sbrk(0);

    if (atomic_exchange(&advised_heap_end, end) != end)
        advise_huge_pages(heap_start, (size_t)(end - heap_start));
}

void use_huge_pages_for_heap(void)
{
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP);
    heap_start = sbrk(0);

    /* More than the heap has room for, so that it grows now. */
    void *volatile block = malloc(HUGE_PAGE_SIZE / 2);
    advise_grown_heap();
    free(block);
}

void *with_huge_pages(void *memory, size_t size)
{
    if (size >= HUGE_PAGE_SIZE)
        advise_huge_pages(memory, size);
    if (heap_start && size >= HUGE_PAGE_SIZE / 8)
        advise_grown_heap();
    return memory;
}
