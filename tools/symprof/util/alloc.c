#include "util/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/error.h"

enum { HUGE_PAGE_SIZE = 2 << 20, HEAP_STEP = 32 << 20 };

static char *heap_start; /* NULL until prepare_heap */
static char *_Atomic advised_heap_end;

static void *checked(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
}

static void advise_huge_pages(void *memory, size_t size)
{
    size_t offset = (uintptr_t)memory % (size_t)getpagesize();

    madvise((char *)memory - offset, size + offset, MADV_HUGEPAGE);
}

/* Big tables are read at random, and with small pages their time goes to page faults and walks. */
static void *with_huge_pages(void *memory, size_t size)
{
    if (size >= HUGE_PAGE_SIZE)
        advise_huge_pages(memory, size);
    if (heap_start && size >= HUGE_PAGE_SIZE / 8) {
        char *end = sbrk(0);

        if (atomic_exchange(&advised_heap_end, end) != end)
            advise_huge_pages(heap_start, (size_t)(end - heap_start));
    }
    return memory;
}

void prepare_heap(void)
{
    /* libdw frees its many small blocks in bursts, which fast bins only make dearer. */
    mallopt(M_MXFAST, 0);
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP);
    heap_start = sbrk(0);
    /* More than the heap has room for, so that it grows now. */
    void *volatile block = xrealloc(NULL, 1, HUGE_PAGE_SIZE / 2);
    free(block);
}

void prepare_thread_heap(void)
{
    /* glibc reserves two steps for a thread's heap, and begins at their start. */
    void *block = xcalloc(1, 1);

    if (heap_start)
        advise_huge_pages(block, 2 * HEAP_STEP - HUGE_PAGE_SIZE);
    free(block);
}

void *xcalloc(size_t count, size_t size)
{
    return with_huge_pages(checked(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    return with_huge_pages(checked(reallocarray(memory, count ? count : 1, size ? size : 1)),
                           count * size);
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t doubled = *capacity ? *capacity * 2 : 8;

    *capacity = needed > doubled ? needed : doubled;
    return xrealloc(items, *capacity, size);
}

void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *, void *), const void *context)
{
    if (count > 1)
        qsort_r(items, count, size, compare, (void *)context);
}
