/* The walker that asks libunwind. That library takes locks, so this choice can hang a host. */
#include "sigsafe/walk_libunwind.h"

#include "sigsafe/walk_steps.h"

struct libunwind libunwind;

#ifdef HAVE_LIBUNWIND_H

#define UNW_LOCAL_ONLY
#include <libunwind.h>

/* libunwind's own answer is about this frame on some processors, and about the last on others. */
static bool is_signal_trampoline(struct rule rule, const struct registers *registers)
{
    struct fde fde;

    if (rule.kind == RULE_NONE)
        return is_sigreturn(rule, registers->pc);
    return rule.kind == RULE_COMPLEX &&
           eh_find_fde(&module_with_id(rule.module)->image.tables,
                       registers->pc - registers->follows_call, &fde) &&
           fde.is_signal_frame;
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

        bool leaves_handler = is_signal_trampoline(rule, registers);
        if (libunwind.step(&cursor) <= 0 ||
            libunwind.get_reg(&cursor, UNW_REG_IP, &registers->pc) < 0)
            return walk_conclude(walk, WALK_NO_UNWIND_DATA);
        registers->pc = arch_code_address(registers->pc);
        registers->follows_call = !leaves_handler;
    }
}

#else

enum walk_end walk_by_libunwind(struct walk *walk, const ucontext_t *context)
{
    return walk_by_cfi(walk, context);
}

#endif
