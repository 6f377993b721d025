/* Finds which of many address ranges holds an address. */
#ifndef SYMPROF_SYMBOLS_RANGE_INDEX_H
#define SYMPROF_SYMBOLS_RANGE_INDEX_H

#include <stdint.h>

#include "util/alloc.h"

/* From `start` up to, but not including, `end`. */
struct extent {
    uint64_t start, end;
};

struct range {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this range and of all before it */
    size_t item;    /* the owner's own number for it */
};

/* Starts zeroed. Add the ranges, sort once, then look up. Ranges may overlap or be empty. */
struct range_index {
    ARRAY(struct range) ranges;
};

void range_index_add(struct range_index *index, uint64_t start, uint64_t end, size_t item);
/* By start, then by item. */
void range_index_sort(struct range_index *index);
void range_index_release(struct range_index *index);

/* How many ranges start at or below the address. */
size_t range_index_rank(const struct range_index *index, uint64_t address);

/* Of the ranges that hold the address, the last in sorted order; or NULL. */
const struct range *range_index_find(const struct range_index *index, uint64_t address);

/* Shrinks `gap` until it touches no range. No range may hold the address. */
void range_index_narrow_gap(const struct range_index *index, uint64_t address, struct extent *gap);

#endif
