/* Puts the heap on huge pages, since page faults are otherwise a seventh of a large report.
 * docs/symprof-internals.md has the measurements. */
#ifndef SYMPROF_UTIL_HUGE_PAGES_H
#define SYMPROF_UTIL_HUGE_PAGES_H

#include <stddef.h>

/* Makes malloc grow the main heap in large steps, which huge pages can back. */
void use_huge_pages_for_heap(void);

/* Takes each new block, and returns it. Asks for huge pages for a large one, and for whatever the
 * heap has grown by. */
void *with_huge_pages(void *memory, size_t size);

#endif
