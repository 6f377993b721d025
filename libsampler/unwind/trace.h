/* Collects the frames of one walk. A stack that is too deep keeps both of its ends:
 *
 *   leaf ... 512 frames | [frames omitted] | 127 frames ... root | why the walk ended early */
#ifndef SAMPLER_UNWIND_TRACE_H
#define SAMPLER_UNWIND_TRACE_H

#include "format/live.h"
#include "format/metadata.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    TRACE_LEAF_FRAMES = INNER_FRAMES_KEPT,
    TRACE_ROOT_FRAMES = 128,
    TRACE_WHOLE_FRAMES = TRACE_LEAF_FRAMES + TRACE_ROOT_FRAMES,
    TRACE_CAPACITY = TRACE_WHOLE_FRAMES + 1,
    TRACE_WALK_LIMIT = 1 << 20,
};

enum walk_end {
    WALK_GOES_ON,
    WALK_ROOT,
    WALK_NEEDS_REGISTER, /* the walkers deal with this one themselves */
    WALK_NO_UNWIND_DATA = LIVE_NO_UNWIND_DATA,
    WALK_BAD_STACK = LIVE_BAD_STACK,
    WALK_TOO_DEEP = LIVE_TOO_DEEP,
    WALK_HIDDEN_REGISTERS = LIVE_HIDDEN_REGISTERS,
};

struct trace {
    live_frame *frames; /* TRACE_CAPACITY of them, or `limit` if that is less */
    size_t depth;       /* frames seen, until trace_finish makes it the number kept */
    size_t limit;       /* of frames to walk */
};

static inline live_frame frame_at(uintptr_t pc, unsigned module, bool follows_call)
{
    return pc | (live_frame)module << LIVE_MODULE_SHIFT | (follows_call ? LIVE_RETURN_ADDRESS : 0);
}

/* Returns false, and adds nothing, at the limit. */
static inline bool trace_add(struct trace *trace, live_frame frame)
{
    size_t index = trace->depth;

    if (index >= trace->limit)
        return false;
    if (index >= TRACE_WHOLE_FRAMES)
        index = TRACE_LEAF_FRAMES + index % TRACE_ROOT_FRAMES;
    trace->frames[index] = frame;
    trace->depth++;
    return true;
}

/* Takes back the frames after the first `depth`; more, if their places were reused. */
static inline void trace_rewind(struct trace *trace, size_t depth)
{
    if (trace->depth > TRACE_WHOLE_FRAMES && depth > TRACE_LEAF_FRAMES && depth < trace->depth)
        depth = TRACE_LEAF_FRAMES;
    trace->depth = depth;
}

/* Puts the frames in order, and marks a gap or an early end. Needs TRACE_CAPACITY frames. */
void trace_finish(struct trace *trace, enum walk_end end);

#endif
