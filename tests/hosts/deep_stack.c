/* Works 1000 frames deep, in a callback from the C library, and in the vDSO, all without frame
 * pointers. Build: cc -O2 -fomit-frame-pointer deep_stack.c Right profile: under main,
 * parse_document 50% (in visit_leaf), sort_records 25%, read_clock 25%. */
#include "harness/host.h"

enum { DEPTH = 1000, RECORDS = 4096 };

static NOINLINE void visit_leaf(void)
{
    BURN_MS(500);
}

static NOINLINE int descend(int levels)
{
    if (levels == 0) {
        visit_leaf();
        return 0;
    }
    int below = descend(levels - 1);
    KEEP_FRAME();
    return below + 1;
}

static NOINLINE void parse_document(void)
{
    expect(descend(DEPTH) == DEPTH, "the recursion returned a wrong depth");
}

static NOINLINE int compare_records(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

static NOINLINE void sort_records(void)
{
    static uint32_t records[RECORDS];
    uint32_t seed = 1;
    long misplaced = 0;

    FOR_CPU_MS (250) {
        for (int i = 0; i < RECORDS; i++)
            records[i] = seed = seed * 1664525 + 1013904223;
        qsort(records, RECORDS, sizeof records[0], compare_records);
        for (int i = 1; i < RECORDS; i++)
            misplaced += records[i - 1] > records[i];
    }
    expect(misplaced == 0, "%ld records out of order", misplaced);
}

static NOINLINE void read_clock(void)
{
    struct timespec now;

    FOR_CPU_MS (250) {
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
    }
}

int main(void)
{
    parse_document();
    sort_records();
    read_clock();
    return verdict();
}
