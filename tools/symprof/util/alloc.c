#include "util/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/error.h"

enum { HUGE_PAGE_SIZE = 2 << 20, FIRST_HEAP_SIZE = 32 << 20 };

static void *checked(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
}

/* Big tables are read at random, and with small pages their time goes to page faults and walks. */
static void *with_huge_pages(void *memory, size_t size)
{
    if (size >= HUGE_PAGE_SIZE) {
        size_t offset = (uintptr_t)memory % (size_t)getpagesize();

        madvise((char *)memory - offset, size + offset, MADV_HUGEPAGE);
    }
    return memory;
}

void prepare_heap(void)
{
    char *start = sbrk(0);

    /* libdw frees its many small blocks in bursts, which fast bins only make dearer. */
    mallopt(M_MXFAST, 0);
    mallopt(M_TOP_PAD, FIRST_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, 2 * HUGE_PAGE_SIZE);
    /* More than the heap has room for, so that it grows now. */
    void *volatile block = malloc(HUGE_PAGE_SIZE / 2);
    with_huge_pages(start, (size_t)((char *)sbrk(0) - start));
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
