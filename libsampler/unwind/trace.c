#include "unwind/trace.h"

_Static_assert((int)TRACE_CAPACITY <= (int)LIVE_MAX_DEPTH, "every trace can be stored");
_Static_assert(TRACE_LEAF_FRAMES % TRACE_ROOT_FRAMES == 0, "trace_add takes the index modulo");

static void reverse(live_frame *first, live_frame *end)
{
    for (; first + 1 < end; first++, end--) {
        live_frame kept = *first;

        *first = end[-1];
        end[-1] = kept;
    }
}

void trace_finish(struct trace *trace, enum walk_end end)
{
    if (trace->depth > TRACE_WHOLE_FRAMES) {
        live_frame *ring = trace->frames + TRACE_LEAF_FRAMES;
        live_frame *oldest = ring + trace->depth % TRACE_ROOT_FRAMES;

        reverse(ring, oldest);
        reverse(oldest, ring + TRACE_ROOT_FRAMES);
        reverse(ring, ring + TRACE_ROOT_FRAMES);
        ring[0] = LIVE_PSEUDO | LIVE_OMITTED;
        trace->depth = TRACE_WHOLE_FRAMES;
    }
    if (end != WALK_ROOT || trace->depth == 0)
        trace->frames[trace->depth++] =
            LIVE_PSEUDO | (end > WALK_NEEDS_REGISTER ? end : WALK_NO_UNWIND_DATA);
}
