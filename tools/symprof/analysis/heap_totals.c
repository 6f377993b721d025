#include "analysis/heap_totals.h"

#include <stdlib.h>
#include <string.h>

#include "util/numbers.h"

bool heap_includes(const struct process *process, const char *what)
{
    return strstr(*process->heap_counts ? process->heap_counts : "blocks", what) != NULL;
}

static struct cost sum_type(const struct report *report, bool of_base, uint32_t type)
{
    const struct profile *profile = report->profile;
    struct cost sum = {.value = type == NO_ID ? -1 : 0};

    for (size_t i = 0; type != NO_ID && i < profile->samples.count; i++) {
        int64_t value = sample_values(profile, i)[type];

        if (profile->samples.items[i].is_base != of_base || !value)
            continue;
        sum.value += value;
        sum.variance += (double)llabs(value) *
                        variance_per_unit(profile, &report->heap_sampling[of_base], i, type, 0);
    }
    return sum;
}

static void add_fact(int64_t *sum, int64_t fact)
{
    *sum = *sum < 0 || fact < 0 ? -1 : saturating_add(*sum, fact);
}

struct heap_totals sum_heap(const struct report *report, bool of_base)
{
    const struct profile *profile = report->profile;
    struct heap_totals heap = {0};

    for (enum heap_extent extent = HEAP_ALLOCATED; extent < HEAP_EXTENTS; extent++) {
        struct cost bytes = sum_type(report, of_base, find_extent_type(profile, extent, false));

        heap.bytes[extent] = bytes.value;
        heap.errors[extent] = sampling_error(bytes.variance);
        heap.blocks[extent] =
            sum_type(report, of_base, find_extent_type(profile, extent, true)).value;
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];

        if (!is_on_side(report, process, of_base))
            continue;
        /* After exec nothing of it is in use, or resident. */
        if (strcmp(process->end, END_EXEC) != 0) {
            add_fact(&heap.resident, process->resident);
            add_fact(&heap.resident_anonymous, process->resident_anonymous);
            add_fact(&heap.shared, process->shared_space > 0 ? process->shared_space : 0);
        }
        add_fact(&heap.resident_peak, process->resident_peak);
        add_fact(&heap.profiler_memory, process->profiler_memory);
        if (!heap.largest || process->resident_peak > heap.largest->resident_peak)
            heap.largest = process;
    }
    if (!heap.resident)
        heap.resident = heap.resident_anonymous = -1;
    if (!heap.largest)
        heap.resident_peak = heap.profiler_memory = -1;
    return heap;
}
