#include "unwind/walk_libunwind.h"

#include "unwind/walk_steps.h"

#ifdef HAVE_LIBUNWIND_H

#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum frame_kind { FRAME_PLAIN, FRAME_SIGNAL, FRAME_MISLEADING };

/* Where unwind data is missing or faulty, libunwind finds junk and reads from it unchecked. And its
 * own test for a signal is about this frame on some processors, and about the last on others. */
static enum frame_kind kind_of_frame(struct walk *walk, struct rule rule)
{
    if (!rule_is_from_data(rule))
        return is_in_signal_trampoline(walk, rule) ? FRAME_SIGNAL : FRAME_MISLEADING;
    if (rule.flags & RULE_MENDED)
        return FRAME_MISLEADING;
    return rule.flags & RULE_SIGNAL ? FRAME_SIGNAL : FRAME_PLAIN;
}

enum walk_end walk_by_libunwind(struct walk *walk, const struct libunwind *libunwind,
                                const ucontext_t *context)
{
    struct registers *registers = &walk->registers;
    unw_cursor_t cursor;

    registers_from_context(registers, context);
    walk_restart(walk, false);
    if (libunwind->init_local2(&cursor, (void *)context, UNW_INIT_SIGNAL_FRAME) < 0)
        return WALK_NO_UNWIND_DATA;

    for (;;) {
        if (!may_be_code(registers->pc))
            return walk_conclude(walk, WALK_BAD_STACK);

        struct rule rule = walk_current_rule(walk);
        if (walk_add_frame(walk, rule) != WALK_GOES_ON)
            return WALK_TOO_DEEP;
        /* libunwind reports the end of its guesses as it reports the root. */
        if (rule.kind == RULE_ROOT || rule.kind == RULE_COROUTINE)
            return WALK_ROOT;

        enum frame_kind kind = kind_of_frame(walk, rule);
        if (kind == FRAME_MISLEADING || libunwind->step(&cursor) <= 0 ||
            libunwind->get_reg(&cursor, UNW_REG_IP, &registers->pc) < 0)
            return walk_conclude(walk, WALK_NO_UNWIND_DATA);
        /* Older versions leave a return address signed, and would read from that too. */
        if (registers->pc != arch_code_address(registers->pc))
            return walk_conclude(walk, WALK_NO_UNWIND_DATA);
        registers->follows_call = kind != FRAME_SIGNAL;
    }
}

#else

enum walk_end walk_by_libunwind(struct walk *walk, const struct libunwind *libunwind,
                                const ucontext_t *context)
{
    (void)libunwind;
    return walk_by_cfi(walk, context);
}

#endif

/* Whether the stack is in the loader or in dl_iterate_phdr. */
static bool may_hold_loader_lock(const struct walk *walk, const struct libunwind *libunwind)
{
    for (size_t i = 0; i < walk->trace.depth && i < TRACE_LEAF_FRAMES; i++) {
        live_frame frame = walk->trace.frames[i];
        const struct module *module = module_with_id(walk->code.modules, live_frame_module(frame));

        if (module->is_runtime &&
            (!module_holds(module, libunwind->iterate_start) ||
             (frame & LIVE_ADDRESS_MASK) - libunwind->iterate_start < libunwind->iterate_size))
            return true;
    }
    return false;
}

enum walk_end walk_by_libunwind_or_cfi(struct walk *walk, const struct libunwind *libunwind,
                                       const ucontext_t *context)
{
    enum walk_end end = walk_by_cfi(walk, context);
    live_frame frames[TRACE_CAPACITY];
    struct walk second;

    if (may_hold_loader_lock(walk, libunwind))
        return end;
    walk_begin(&second, walk->code, walk->reader, frames, walk->trace.limit);
    if (walk_by_libunwind(&second, libunwind, context) != WALK_ROOT)
        return end;
    walk->trace.depth = second.trace.depth;
    for (size_t i = 0; i < second.trace.depth && i < TRACE_WHOLE_FRAMES; i++)
        walk->trace.frames[i] = frames[i];
    return WALK_ROOT;
}
