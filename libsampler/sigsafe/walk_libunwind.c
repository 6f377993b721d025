/* The walker that asks libunwind. That library takes locks, so this choice can hang a host. */
#include "sigsafe/walk_libunwind.h"

#include "sigsafe/cfi.h"
#include "sigsafe/walk_steps.h"

struct libunwind libunwind;

#ifdef HAVE_LIBUNWIND_H

#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum frame_kind { FRAME_PLAIN, FRAME_SIGNAL, FRAME_MISLEADING };

/* Where unwind data is missing or faulty, libunwind finds junk and reads from it unchecked. And its
 * own test for a signal is about this frame on some processors, and about the last on others. */
static enum frame_kind kind_of_frame(struct rule rule, const struct registers *registers)
{
    if (rule.kind == RULE_NONE)
        return is_sigreturn(rule, registers->pc) ? FRAME_SIGNAL : FRAME_MISLEADING;

    const struct eh_tables *tables = &module_with_id(rule.module)->image.tables;
    uintptr_t address = registers->pc - registers->follows_call;
    struct cfi_range range;
    struct cfi_row row;
    struct fde fde;

    if (!eh_find_fde(tables, address, &fde) || !cfi_find_row(tables, &fde, address, &row, &range) ||
        row.is_mended)
        return FRAME_MISLEADING;
    return fde.is_signal_frame ? FRAME_SIGNAL : FRAME_PLAIN;
}

enum walk_end walk_by_libunwind(struct walk *walk, const ucontext_t *context)
{
    struct registers *registers = &walk->registers;
    unw_cursor_t cursor;

    registers_from_context(registers, context);
    walk_restart(walk, false);
    if (libunwind.init_local2(&cursor, (void *)context, UNW_INIT_SIGNAL_FRAME) < 0)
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

        enum frame_kind kind = kind_of_frame(rule, registers);
        if (kind == FRAME_MISLEADING || libunwind.step(&cursor) <= 0 ||
            libunwind.get_reg(&cursor, UNW_REG_IP, &registers->pc) < 0)
            return walk_conclude(walk, WALK_NO_UNWIND_DATA);
        /* Older versions leave a return address signed, and would read from that too. */
        if (registers->pc != arch_code_address(registers->pc))
            return walk_conclude(walk, WALK_NO_UNWIND_DATA);
        registers->follows_call = kind != FRAME_SIGNAL;
    }
}

#else

enum walk_end walk_by_libunwind(struct walk *walk, const ucontext_t *context)
{
    return walk_by_cfi(walk, context);
}

#endif

/* Whether the stack is in the loader or in dl_iterate_phdr, which take the lock that libunwind
 * needs. */
static bool may_hold_loader_lock(const struct trace *trace)
{
    uintptr_t in_iterate = program_layout.in_c_library;

    for (size_t i = 0; i < trace->depth && i < TRACE_LEAF_FRAMES; i++) {
        const struct module *module = module_with_id(live_frame_module(trace->frames[i]));
        struct fde iterate;

        if (!module->is_runtime)
            continue;
        if (!module_holds(module, in_iterate) ||
            (eh_find_fde(&module->image.tables, in_iterate, &iterate) &&
             (trace->frames[i] & LIVE_ADDRESS_MASK) - iterate.start < iterate.size))
            return true;
    }
    return false;
}

enum walk_end walk_by_libunwind_or_cfi(struct walk *walk, const ucontext_t *context)
{
    enum walk_end end = walk_by_cfi(walk, context);

    if (may_hold_loader_lock(&walk->trace))
        return end;
    walk->hold = HOLD_NONE; /* the first walk has released it */
    return walk_by_libunwind(walk, context) == WALK_ROOT ? WALK_ROOT : walk_by_cfi(walk, context);
}
