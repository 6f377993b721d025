/* Walks a blocked thread. Its FP is unknown until some callee is found to have saved it; a frame
 * that needs it before then is found by its return address. */
#include "dwarf/cfi.h"
#include "unwind/callees.h"
#include "unwind/walk_steps.h"

enum { MAX_FRAME_SEARCH = 256 * 1024, MAX_TRIALS = 32 };

/* A frame that is addressed through FP. */
struct lost_frame {
    uintptr_t function;
    uintptr_t lowest_fp;  /* from the prologue; FP is higher if the frame has grown since */
    intptr_t ra_distance; /* from FP to the saved return address */
};

static bool describe(struct walk *walk, struct lost_frame *frame)
{
    const struct registers *registers = &walk->registers;
    uintptr_t address = registers->pc - registers->follows_call;
    const struct module *module = walk_held_module_at(walk, address);
    uint8_t prologue[ARCH_PROLOGUE_SIZE];
    struct cfi_frame cfi;
    const struct cfi_row *row = &cfi.row;
    int32_t lowest_saved = 0;

    if (!module || !cfi_find(&module->image.tables, address, &cfi) ||
        !module_read_code(module, &walk->reader, cfi.fde.start, prologue, sizeof prologue))
        return false;
    /* What follows the PC is no part of the prologue, and may belong to the next function. */
    for (uintptr_t at = registers->pc - cfi.fde.start; at < sizeof prologue; at++)
        prologue[at] = 0;

    *frame = (struct lost_frame){cfi.fde.start, registers->value[ARCH_SP], WORD_SIZE};
    if (row->cfa_register != ARCH_FP || row->how[ARCH_RA] != CFI_AT_OFFSET)
        return row->cfa_register == CFI_CFA_BY_EXPRESSION; /* realigned, with a copied record */

    for (int number = 0; ARCH_CALL_PUSHES && number < ARCH_REGISTERS; number++) {
        if (row->how[number] == CFI_AT_OFFSET &&
            row->cfa_offset + row->value[number] < lowest_saved)
            lowest_saved = row->cfa_offset + row->value[number];
    }
    frame->lowest_fp +=
        arch_prologue_reserve(prologue) / WORD_SIZE * WORD_SIZE - (uintptr_t)(intptr_t)lowest_saved;
    frame->ra_distance = row->cfa_offset + row->value[ARCH_RA];
    return true;
}

enum evidence { NO_CALL, CALL_OF_OTHER, CALL_OF_UNKNOWN, CALL_OF_THIS };

static enum evidence judge(struct walk *walk, const struct lost_frame *frame,
                           uintptr_t return_address)
{
    const struct module *module = walk_held_module_at(walk, return_address - 1);
    uintptr_t target;

    switch (module ? call_before(walk, module, return_address, &target) : CALL_NONE) {
    case CALL_DIRECT:
        if (target == frame->function)
            return CALL_OF_THIS;
        return is_stub(walk, target) ? CALL_OF_UNKNOWN : CALL_OF_OTHER;
    case CALL_INDIRECT:
        return CALL_OF_UNKNOWN;
    default:
        return NO_CALL;
    }
}

/* Goes on from the frame as if its FP were `fp`. Changes only the frames beyond walk's own. */
static enum walk_end walk_with_fp(const struct walk *walk, uintptr_t fp, struct walk *trial)
{
    *trial = *walk;
    register_set(&trial->registers, ARCH_FP, fp);
    return walk_on(trial);
}

/* Dead frames leave return addresses behind in a live frame's variables. So a place is believed
 * only if the walk goes on from it to the root, and it is where the prologue says, or its call
 * names this function, or it is the first that could be right and its call names no function. */
static bool find_fp(struct walk *walk, const struct lost_frame *frame, uintptr_t *found)
{
    bool is_first = true;
    struct walk trial;
    uintptr_t word;
    int trials = 0;

    *found = 0;
    for (uintptr_t fp = frame->lowest_fp;
         fp - frame->lowest_fp < MAX_FRAME_SEARCH && trials < MAX_TRIALS &&
         read_stack_word(&walk->reader, fp + (uintptr_t)frame->ra_distance, &word);
         fp += WORD_SIZE) {
        enum evidence evidence = judge(walk, frame, arch_code_address(word));

        if (evidence == NO_CALL || (evidence != CALL_OF_THIS && !is_first))
            continue;
        trials++;
        if (walk_with_fp(walk, fp, &trial) != WALK_ROOT)
            continue;
        if (evidence == CALL_OF_THIS || (ARCH_CALL_PUSHES && fp == frame->lowest_fp)) {
            *found = fp;
            break;
        }
        if (evidence == CALL_OF_UNKNOWN)
            *found = fp;
        is_first = false;
    }
    return *found != 0;
}

/* Where calls push nothing, a function that makes none keeps its return address in a register, so
 * its caller is lost. gcc puts that caller's frame record at SP, and it leads to all the others. */
static enum walk_end skip_leaf_caller(struct walk *walk)
{
    struct registers *registers = &walk->registers;
    struct rule rule = walk_current_rule(walk);
    struct walk trial = *walk;

    if (rule.kind != RULE_FROM_SP || rule.ra_words)
        return WALK_NEEDS_REGISTER;
    register_set(&trial.registers, ARCH_FP,
                 registers->value[ARCH_SP] + (uintptr_t)rule.cfa_words * WORD_SIZE);
    if (!trace_add(&trial.trace, LIVE_PSEUDO | LIVE_OMITTED) ||
        step_by_frame_pointer(&trial, rule) != WALK_GOES_ON || trial.is_guess ||
        walk_on(&trial) != WALK_ROOT)
        return WALK_NEEDS_REGISTER;
    *walk = trial;
    return WALK_ROOT;
}

enum walk_end walk_blocked(struct walk *walk, struct blocked_registers at)
{
    struct lost_frame frame;
    uintptr_t fp;

    walk->registers = (struct registers){.pc = at.pc};
    register_set(&walk->registers, ARCH_SP, at.sp);
    if (at.first_argument)
        register_set(&walk->registers, ARCH_SYSCALL_FIRST, at.first_argument);
    walk_restart(walk, false);

    /* Threads wait for the loader's lock during a dlclose, and seldom from inside a plugin. */
    if (!walk_hold_modules(walk))
        walk->checked_module = ONLY_PERMANENT_MODULES;

    enum walk_end end = walk_on(walk);
    if (!ARCH_CALL_PUSHES && end == WALK_NEEDS_REGISTER && !walk->registers.follows_call)
        end = skip_leaf_caller(walk);
    if (end == WALK_NEEDS_REGISTER && walk->trace.depth <= TRACE_LEAF_FRAMES &&
        describe(walk, &frame)) {
        struct walk stuck = *walk, rest;

        /* The frame has been recorded, and will be again. */
        if (!(walk_current_rule(walk).flags & RULE_HIDDEN))
            stuck.trace.depth--;
        if (find_fp(&stuck, &frame, &fp)) {
            end = walk_with_fp(&stuck, fp, &rest);
            *walk = rest;
        }
    }
    return walk_finish(walk, end);
}
