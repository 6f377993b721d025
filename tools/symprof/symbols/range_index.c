#include "symbols/range_index.h"

#include <stdlib.h>

void range_index_add(struct range_index *index, uint64_t start, uint64_t end, size_t item)
{
    ARRAY_PUSH(index->ranges, (struct range){.start = start, .end = end, .item = item});
}

static int compare_ranges(const void *left, const void *right, void *unused)
{
    const struct range *a = left, *b = right;
    (void)unused;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->item, b->item);
}

void range_index_sort(struct range_index *index)
{
    const struct range *ranges = index->ranges.items;
    size_t ordered = 1;
    while (ordered < index->ranges.count &&
           compare_ranges(&ranges[ordered - 1], &ranges[ordered], NULL) <= 0)
        ordered++;
    if (ordered < index->ranges.count)
        ARRAY_SORT(index->ranges, compare_ranges, NULL);
    uint64_t reach = 0;
    for (size_t i = 0; i < index->ranges.count; i++) {
        struct range *range = &index->ranges.items[i];
        if (range->end > reach)
            reach = range->end;
        range->reach = reach;
    }
}

void range_index_release(struct range_index *index)
{
    free(index->ranges.items);
    *index = (struct range_index){0};
}

size_t range_index_rank(const struct range_index *index, uint64_t address)
{
    size_t low = 0, high = index->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct range *range_index_find(const struct range_index *index, uint64_t address)
{
    const struct range *ranges = index->ranges.items;
    for (size_t i = range_index_rank(index, address); i > 0 && ranges[i - 1].reach > address; i--)
        if (ranges[i - 1].end > address)
            return &ranges[i - 1];
    return NULL;
}

void range_index_narrow_gap(const struct range_index *index, uint64_t address, struct extent *gap)
{
    size_t rank = range_index_rank(index, address);
    if (rank > 0 && index->ranges.items[rank - 1].reach > gap->start)
        gap->start = index->ranges.items[rank - 1].reach;
    if (rank < index->ranges.count && index->ranges.items[rank].start < gap->end)
        gap->end = index->ranges.items[rank].start;
}
