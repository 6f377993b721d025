#include "util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/huge_pages.h"

static void *checked(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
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
