/* Finds the outer frames of a stack whose walk has ended early, by coming down from the root.
 *
 * A dead chain of frames also leads up to the root, so going up from a return address proves
 * nothing. Coming down is sure: a live frame's return address names its callee, and that callee is
 * live unless it can leave by a tail call. The descent ends at the first callee that is in doubt.
 */
#include "unwind/callees.h"
#include "unwind/code_reader.h"
#include "unwind/walk_steps.h"

enum {
    MAX_OUTER_FRAMES = 24,
    START_FRAMES_SIZE = 512, /* how far the root's return address may be from the stack's entry */
    LARGEST_FRAME = 32 * 1024,
    ARGUMENTS_SIZE = 256, /* by how much the calls of one function may differ in their SP */
    LARGEST_SIGNAL_FRAME = 16 * 1024,
};

/* A frame, by its return address and the place where its callee keeps that. */
struct outer_frame {
    uintptr_t pc;
    uintptr_t slot;
    struct rule rule;
};

/* In a static program it cannot be told from the rest. */
static bool is_c_library(const struct walk *walk, struct rule rule)
{
    return rule.module != PROGRAM_MODULE && walk_module_of(walk, rule)->is_runtime;
}

static bool read_slot(struct walk *walk, uintptr_t slot, uintptr_t *word)
{
    return slot >= walk->sure_sp && walk_read_word(walk, walk->sure_sp, slot, word);
}

static bool read_frame(struct walk *walk, uintptr_t slot, const struct eh_stretch *within,
                       struct outer_frame *frame)
{
    uintptr_t word, target;

    if (!read_slot(walk, slot, &word))
        return false;
    frame->pc = arch_code_address(word);
    frame->slot = slot;
    if ((within && frame->pc - 1 - within->start >= within->size) ||
        call_in_module_before(walk, frame->pc, &target) == CALL_NONE)
        return false;
    frame->rule = rule_find(walk->code, frame->pc - 1, false, &walk->checked_module);
    return rule_is_from_data(frame->rule);
}

/* Whether a step from `frame` would find the return address of `caller` where that lies. */
static bool lies_under(struct walk *walk, const struct outer_frame *frame,
                       const struct outer_frame *caller)
{
    struct rule rule = frame->rule;
    uintptr_t fp;

    if (ARCH_CALL_PUSHES && rule.kind == RULE_FROM_SP)
        return frame->slot +
                   (uintptr_t)(1 + (intptr_t)rule.cfa_words + rule.ra_words) * WORD_SIZE ==
               caller->slot;
    return rule.kind <= RULE_FROM_FP && read_slot(walk, frame->slot - WORD_SIZE, &fp) &&
           fp + WORD_SIZE == caller->slot;
}

static struct eh_stretch function_at(struct code_reader *code, uintptr_t address)
{
    struct instruction unused;

    code_read(code, address, &unused);
    return code->stretch;
}

/* The function that a frame has called, or 0. */
static uintptr_t find_callee(struct walk *walk, const struct outer_frame *frame, size_t index)
{
    uintptr_t target = 0;

    if (call_in_module_before(walk, frame->pc, &target) == CALL_INDIRECT &&
        (!target || !walk_read_word(walk, 0, target, &target)))
        target = index == 1 ? walk->reader.stack.routine : 0;
    return target ? skip_stubs(walk, target) : 0;
}

/* The C library's first frames call through pointers, but only one function each: another of its
 * own, or `main`, whose address is then in the frame. */
static bool is_called_at_start(struct walk *walk, const struct outer_frame *frames, size_t count,
                               const struct outer_frame *callee, uintptr_t function)
{
    const struct outer_frame *caller = &frames[count - 1];
    uintptr_t word;

    if (count == 1)
        return walk_module_of(walk, callee->rule)->is_runtime;
    for (uintptr_t slot = caller->slot; slot < frames[0].slot; slot += WORD_SIZE) {
        if (read_slot(walk, slot, &word) && word == function)
            return callee->rule.module == PROGRAM_MODULE;
    }
    return false;
}

static bool descend(struct walk *walk, struct code_reader *code, struct outer_frame *frames,
                    size_t count)
{
    const struct outer_frame *caller = &frames[count - 1];
    struct outer_frame *frame = &frames[count], other;
    uintptr_t callee = find_callee(walk, caller, count - 1), slot = caller->slot;
    struct eh_stretch function = {0};

    if (callee)
        function = function_at(code, callee);
    else if (count > 1 && (!walk_module_of(walk, caller->rule)->is_runtime ||
                           frames[0].slot - caller->slot > START_FRAMES_SIZE))
        return false;
    if (callee && !function.has_data)
        return false;

    for (bool is_found = false; !is_found;) {
        slot -= WORD_SIZE;
        if (slot < walk->sure_sp || caller->slot - slot > LARGEST_FRAME ||
            walk->effort > 3 * MAX_EFFORT)
            return false;
        is_found = read_frame(walk, slot, callee ? &function : NULL, frame) &&
                   lies_under(walk, frame, caller);
        if (is_found && !callee) {
            function = function_at(code, frame->pc - 1);
            is_found = is_called_at_start(walk, frames, count, frame, function.start);
        }
    }
    /* Arguments on the stack can leave the return address of an earlier call above them. */
    for (uintptr_t below = WORD_SIZE; below <= ARGUMENTS_SIZE; below += WORD_SIZE) {
        if (read_frame(walk, slot - below, &function, &other) && lies_under(walk, &other, caller))
            return false;
    }
    /* A tail call or a frame that grows leaves old return addresses in their places. */
    return function_is_regular(walk, function.start);
}

static bool find_root(struct walk *walk, struct outer_frame *root)
{
    const struct stack_extent *stack = &walk->reader.stack;
    /* Above the first thread's entry lie its arguments; above another's, the C library's frames. */
    uintptr_t top = (stack->entry & -WORD_SIZE) + (stack->routine ? START_FRAMES_SIZE : 0);

    for (uintptr_t slot = top; slot + START_FRAMES_SIZE > stack->entry; slot -= WORD_SIZE) {
        if (slot < stack->high && read_frame(walk, slot, NULL, root) &&
            root->rule.kind == RULE_ROOT)
            return true;
    }
    return false;
}

/* A function that a signal has interrupted is in no call, and the frames of its last one are still
 * there. Returns the SP of such a function, if a signal's frame lies not far below `slot`; or 0. */
static uintptr_t find_interrupted_sp(struct walk *walk, uintptr_t top, uintptr_t slot)
{
    uintptr_t lowest =
        slot - walk->sure_sp > LARGEST_SIGNAL_FRAME ? slot - LARGEST_SIGNAL_FRAME : 0;
    uintptr_t highest = 0, word;
    struct registers interrupted;

    for (uintptr_t at = top; at >= lowest && read_slot(walk, at, &word); at -= WORD_SIZE) {
        uintptr_t pc = arch_code_address(word);
        const struct module *module =
            may_be_code(pc) ? permanent_module_at(walk->code.modules, pc) : NULL;

        if (!module || !is_sigreturn(walk, module, pc))
            continue;
        /* On AArch64 the handler saves that address anywhere in its own frame. */
        if (!ARCH_CALL_PUSHES || !read_signal_frame(walk, pc, at + WORD_SIZE, &interrupted))
            return top;
        if (interrupted.value[ARCH_SP] - at < LARGEST_SIGNAL_FRAME &&
            interrupted.value[ARCH_SP] > highest)
            highest = interrupted.value[ARCH_SP];
    }
    return highest;
}

__attribute__((noinline)) enum walk_end walk_from_root(struct walk *walk)
{
    const struct stack_extent *stack = &walk->reader.stack;
    struct outer_frame frames[MAX_OUTER_FRAMES];
    struct code_reader code;
    size_t count = 1;

    if (walk->sure_sp < stack->low || walk->sure_sp >= stack->entry || !find_root(walk, frames))
        return WALK_NO_UNWIND_DATA;
    code_reader_begin(&code, walk, NULL, 0);
    while (count < MAX_OUTER_FRAMES && descend(walk, &code, frames, count))
        count++;

    uintptr_t interrupted_sp = find_interrupted_sp(walk, frames[0].slot, frames[count - 1].slot);
    while (count > 1 && frames[count - 1].slot < interrupted_sp)
        count--;
    /* The C library's own frames would only hide that nothing is known. */
    if (count == 1 || is_c_library(walk, frames[count - 1].rule))
        return WALK_NO_UNWIND_DATA;
    if (!trace_add(&walk->trace, LIVE_PSEUDO | LIVE_OMITTED))
        return WALK_TOO_DEEP;
    while (count-- > 0) {
        const struct outer_frame *frame = &frames[count];

        if (!(frame->rule.flags & RULE_HIDDEN) &&
            !trace_add(&walk->trace, frame_at(frame->pc, frame->rule.module, true)))
            return WALK_TOO_DEEP;
    }
    return WALK_ROOT;
}
