#include "analysis/heap_header.h"

#include <inttypes.h>

#include "analysis/figures.h"
#include "analysis/heap_totals.h"
#include "util/text.h"

static void add_part(const char **line, const char *part)
{
    *line = intern_format("%s%s%s", *line, **line ? ", " : "", part);
}

static void add_line(struct report *report, const char *title, const char *line)
{
    if (*line)
        ARRAY_PUSH(report->header, intern_format("%s: %s", title, line));
}

static const char *describe_extent(const struct heap_totals *heap, enum heap_extent extent,
                                   const char *words)
{
    int64_t blocks = heap->blocks[extent];

    return intern_format(
        "%s %s%s", format_size(heap->bytes[extent]).text, words,
        blocks > 0 ? intern_format(" (%" PRId64 " block%s)", blocks, blocks == 1 ? "" : "s") : "");
}

static void describe_sizes(struct report *report, const struct totals *totals,
                           const struct heap_totals *heap)
{
    const char *peak = totals->processes > 1 ? "in the sum of the peaks" : "at the peak";
    const char *line = "";

    if (heap->bytes[HEAP_ALLOCATED] >= 0)
        add_part(&line, describe_extent(heap, HEAP_ALLOCATED, "allocated"));
    if (heap->bytes[HEAP_AT_PEAK] >= 0)
        add_part(&line, describe_extent(heap, HEAP_AT_PEAK, peak));
    if (heap->bytes[HEAP_AT_PEAK] > 0 && totals->processes == 1 && heap->largest->peak_ns > 0)
        line = intern_format("%s (after %s)", line, format_duration(heap->largest->peak_ns).text);
    if (heap->bytes[HEAP_IN_USE] >= 0)
        add_part(&line, describe_extent(heap, HEAP_IN_USE, "in use"));
    add_line(report, "Heap", line);

    line = "";
    if (heap->resident_peak >= 0)
        add_part(&line, intern_format("%s %s", format_size(heap->resident_peak).text, peak));
    if (heap->resident >= 0)
        add_part(&line, intern_format("%s at the last reading", format_size(heap->resident).text));
    if (heap->resident >= 0 && heap->resident_anonymous >= 0)
        line = intern_format("%s (%s anonymous)", line, format_size(heap->resident_anonymous).text);
    add_line(report, "Resident", line);
}

static const char *describe_accuracy(const struct heap_sampling *sampling, const char *where)
{
    if (!sampling->widest)
        return intern("unknown; the profile does not say whether every block was recorded");
    if (sampling->widest == 1)
        return intern_format("exact, every block recorded%s", where);
    return intern_format("estimated%s, from a block in every %s%s; ± is at 95%% confidence", where,
                         format_size(sampling->widest).text,
                         sampling->narrowest < sampling->widest ? " or less" : "");
}

static void describe_source(struct report *report, const struct totals *totals,
                            const struct process *process)
{
    const char *line = "";

    if (heap_includes(process, "blocks") && *process->allocator)
        add_part(&line, base_name(process->allocator));
    if (heap_includes(process, "mappings"))
        add_part(&line,
                 heap_includes(process, "blocks") ? "with anonymous mmap" : "anonymous mmap only");
    add_line(report, "Allocator", line);
    if (totals->processes == 1 && process->dump > 0)
        add_line(report, "Dump",
                 intern_format("%" PRId64 "%s%s", process->dump, *process->dump_reason ? ", " : "",
                               process->dump_reason));
}

void describe_heap(struct report *report, const struct totals *totals)
{
    struct heap_totals heap = sum_heap(report, false);
    const struct heap_sampling *sides = report->heap_sampling;

    describe_sizes(report, totals, &heap);
    add_line(report, "Sampling",
             describe_accuracy(&sides[0],
                               totals->processes > 1
                                   ? intern_format(" in %" PRId64 " processes", totals->processes)
                                   : ""));
    if (report->is_comparison && sides[1].widest != sides[0].widest)
        add_line(report, "Sampling of the base", describe_accuracy(&sides[1], ""));
    if (heap.largest)
        describe_source(report, totals, heap.largest);
}
