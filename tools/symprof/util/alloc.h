/* Allocation that cannot fail: symprof stops with a message when memory runs out. */
#ifndef SYMPROF_UTIL_ALLOC_H
#define SYMPROF_UTIL_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed, and never NULL, even for no elements. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* A growing array. It starts zeroed, and its owner frees `items`. */
#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

typedef ARRAY(const char *) string_list;

/* Makes room for `total` elements. Pointers into the array do not survive this or ARRAY_PUSH. */
#define ARRAY_RESERVE(array, total)                                                     \
    ((total) > (array).capacity                                                         \
         ? (void)((array).items = array_grow((array).items, &(array).capacity, (total), \
                                             sizeof(__typeof__((array).items[0]))))     \
         : (void)0)

#define ARRAY_PUSH(array, ...)                                                              \
    (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count] = (__VA_ARGS__), \
     (void)(array).count++)

/* Takes qsort_r's comparison, and is safe on an array that is still empty. */
#define ARRAY_SORT(array, compare, context) \
    sort_items((array).items, (array).count, sizeof(__typeof__((array).items[0])), compare, context)

/* -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));
void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *, void *), const void *context);

#endif
