#include "analysis/diagnose_resident.h"

#include <sys/param.h>

#include "analysis/figures.h"
#include "analysis/notes.h"
#include "util/numbers.h"
#include "util/text.h"

enum {
    USUAL_GAP = 16 << 20, /* of a process: its code, its stacks and the allocator's slack */
    BLOCK_OVERHEAD = 16,  /* a header, and rounding */
    MINOR_CAUSE = 10,     /* one that explains less than this part of the gap is left out */
};

/* The heap and the resident size at one moment. */
struct moment {
    enum heap_extent extent;
    int64_t heap, error, resident;
};

/* The causes that have been named, and how much of the gap they leave. */
struct account {
    const char *text;
    int64_t gap, left;
};

/* Returns whether the cause is large enough to name. */
static bool take_part(struct account *account, int64_t most, const char *bound, const char *cause)
{
    int64_t part = MIN(most, account->left);

    if (part < account->gap / MINOR_CAUSE)
        return false;
    account->left -= part;
    account->text =
        intern_format("%s %s%s %s", account->text, bound, format_size(part).text, cause);
    return true;
}

static const char *explain_unseen(const struct process *process)
{
    const char *program = *process->executable ? base_name(process->executable) : process->program;

    if (!heap_includes(process, "blocks"))
        return "is not from mmap. Record without HEAP_PROFILE_ONLY_MMAP to count malloc's blocks.";
    if (*process->allocator_error)
        return "may be from the allocator that could not be seen, as another note explains.";
    if (starts_with(program, "python"))
        return "did not come from malloc. Python keeps small objects in pools of its own: set "
               "PYTHONMALLOC=malloc to count them.";
    if (heap_includes(process, "mappings"))
        return "is in no block or mapping that was counted: thread stacks, static data, or gaps "
               "between blocks that the allocator cannot return.";
    return "did not come from malloc, or lies in gaps between its blocks. If the program uses "
           "mmap, or has an allocator, pool or garbage collector of its own, record with "
           "--heap-mmap or HEAP_PROFILE_MMAP=1. Thread stacks and static data are never counted.";
}

static const char *explain_excess(const struct heap_totals *heap, struct moment moment)
{
    struct account account = {"", moment.resident - moment.heap, moment.resident - moment.heap};
    bool is_last = moment.extent == HEAP_IN_USE;

    take_part(&account, heap->shared, "About ",
              "is blocks that forked processes share, which the heap counts once.");
    /* Files are known only at the last reading. */
    if (heap->resident >= 0 && heap->resident_anonymous >= 0)
        take_part(&account, heap->resident - heap->resident_anonymous, is_last ? "" : "About ",
                  "is code and mapped files, which the kernel can drop and read again; pmap -x "
                  "lists them.");
    take_part(&account, heap->profiler_memory, "Up to ",
              "is the profiler's own; a wider --heap-sample needs less.");
    if (is_last) {
        take_part(&account, saturating_round((double)heap->blocks[HEAP_IN_USE] * BLOCK_OVERHEAD),
                  "About ",
                  "is the allocator's overhead on many small blocks; see --inuse_objects.");
        take_part(&account, heap->bytes[HEAP_AT_PEAK] - moment.heap, "Up to ",
                  "was freed, but may be kept by the allocator: --peak shows what held it, and "
                  "glibc's malloc_trim returns it.");
    }
    take_part(&account, account.left, *account.text ? "The other " : "The extra ",
              explain_unseen(heap->largest));
    return account.text;
}

static bool is_far_above(int64_t value, int64_t other, struct moment moment, int64_t processes)
{
    double gap = (double)value - (double)other - (double)moment.error;

    return gap > (double)other / 2 && gap > (double)USUAL_GAP * (double)processes;
}

static bool note_gap(struct report *report, const struct totals *totals,
                     const struct heap_totals *heap, enum heap_extent extent)
{
    struct moment moment = {extent, heap->bytes[extent], heap->errors[extent],
                            extent == HEAP_IN_USE ? heap->resident : heap->resident_peak};

    if (moment.heap < 0 || moment.resident < 0)
        return false;

    const char *sizes =
        intern_format("At the %s, %s was resident and the heap held %s.",
                      extent == HEAP_IN_USE ? "last reading" : "peak",
                      format_size(moment.resident).text, format_size(moment.heap).text);

    if (is_far_above(moment.resident, moment.heap, moment, totals->processes))
        add_note(report, totals, "%s%s%s", sizes, explain_excess(heap, moment),
                 totals->processes > 1 ? " Pages that processes share count in each." : "");
    else if (is_far_above(moment.heap, moment.resident, moment, totals->processes))
        add_note(report, totals,
                 "%s Pages that were never written, or are swapped out, take no memory, so large "
                 "blocks may cost less than they show; --tagfocus=bytes=128kb: lists them.",
                 sizes);
    else
        return false;
    return true;
}

void diagnose_resident(struct report *report, const struct totals *totals,
                       const struct heap_totals *heap)
{
    if (report->measure.heap != HEAP_IN_USE || !note_gap(report, totals, heap, HEAP_IN_USE))
        note_gap(report, totals, heap, HEAP_AT_PEAK);
}
