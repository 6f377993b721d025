/* Steps out of a frame by what its code does, and keeps what can be kept of that as a rule. */
#include "unwind/callees.h"
#include "unwind/follow.h"
#include "unwind/walk_steps.h"

enum {
    EFFORT_TO_RETURN = 12288, /* mostly spent once, as the result is kept */
    EFFORT_FROM_ENTRY = 2048,
    EFFORT_FOR_ANY_FRAME = 128, /* enough for a trampoline, of which a stack may have hundreds */
    ENTRY_SEARCH_WORDS = 1024,
    ENTRY_SEARCH_WORDS_IF_GENERATED = 16, /* where each costs a system call, in every sample */
    ENTRY_TRIALS = 4,
};

/* Where a frame keeps what its caller needs, in bytes: as a rule says it, but of any size. */
struct layout {
    unsigned base; /* ARCH_SP or ARCH_FP */
    intptr_t cfa;  /* from the base */
    intptr_t ra;   /* from the CFA, or 0 if the register still has it */
    intptr_t fp;
};

static unsigned effort_left(const struct walk *walk, unsigned wanted)
{
    return walk->effort <= MAX_EFFORT / 2 ? wanted : EFFORT_FOR_ANY_FRAME;
}

static bool find_place(const struct formula *value, unsigned number, const struct layout *layout,
                       intptr_t *place)
{
    *place = formula_is_word(value, layout->base) ? value->first - layout->cfa : 0;
    return *place != 0 || formula_is_unchanged(value, number);
}

static bool find_layout(const struct machine *machine, struct layout *layout)
{
    const struct formula *sp = &machine->operands[ARCH_SP];

    *layout = (struct layout){.base = sp->base, .cfa = sp->first};
    return (formula_is_sum(sp, ARCH_SP) || formula_is_sum(sp, ARCH_FP)) &&
           find_place(&machine->operands[OPERAND_TARGET], ARCH_RA, layout, &layout->ra) &&
           find_place(&machine->operands[ARCH_FP], ARCH_FP, layout, &layout->fp);
}

/* If FP points at the place where it was saved, the frame is better found by FP: that works even
 * where SP is vague. And such a match proves that SP was exact this time. */
static void prefer_fp(const struct registers *registers, struct layout *layout)
{
    uintptr_t place = registers->value[ARCH_SP] + (uintptr_t)(layout->cfa + layout->fp);

    if (layout->base == ARCH_SP && layout->fp && layout->ra == layout->fp + WORD_SIZE &&
        register_is_known(registers, ARCH_FP) && registers->value[ARCH_FP] == place) {
        layout->base = ARCH_FP;
        layout->cfa = -layout->fp;
    }
}

static bool is_record(const struct layout *layout)
{
    return layout->base == ARCH_FP && layout->fp == -layout->cfa &&
           layout->ra == layout->fp + WORD_SIZE;
}

/* `last` is the last address that the layout holds for. */
static void keep_as_rule(struct walk *walk, struct rule rule, const struct layout *layout,
                         uintptr_t last)
{
    uintptr_t pc = walk->registers.pc;
    bool follows_call = walk->registers.follows_call;
    struct cfi_row row = {.cfa_register = (uint8_t)layout->base,
                          .cfa_offset = (int32_t)layout->cfa};

    row.how[ARCH_RA] = layout->ra ? CFI_AT_OFFSET : CFI_UNCHANGED;
    row.value[ARCH_RA] = (int32_t)layout->ra;
    row.how[ARCH_FP] = layout->fp ? CFI_AT_OFFSET : CFI_UNCHANGED;
    row.value[ARCH_FP] = (int32_t)layout->fp;
    if (row.cfa_offset == layout->cfa && (layout->cfa > 0 || !follows_call))
        rule_learn(walk->code.rules, rule, &row,
                   follows_call ? (struct cfi_range){pc - 1, pc} : (struct cfi_range){pc, last + 1},
                   follows_call);
}

static uintptr_t last_with_layout(const struct follower *follower, const struct layout *layout)
{
    const uintptr_t *until = follower->steady_until;
    uintptr_t last = until[WATCHED_SP];

    if ((layout->base == ARCH_FP || !layout->fp) && until[WATCHED_FP] < last)
        last = until[WATCHED_FP];
    return !layout->ra && until[WATCHED_RA] < last ? until[WATCHED_RA] : last;
}

static enum walk_end evaluate_caller(struct walk *walk, const struct machine *machine,
                                     struct registers *caller)
{
    const struct registers *registers = &walk->registers;
    uintptr_t value;

    caller->known = 0;
    caller->follows_call = true;
    for (unsigned number = 0; number < ARCH_REGISTERS; number++) {
        if (!walk->tracks_all && number != ARCH_SP && number != ARCH_FP)
            continue;

        enum walk_end end = formula_evaluate(walk, &machine->operands[number], &value);
        if (end == WALK_GOES_ON)
            register_set(caller, number, value);
        else if (number == ARCH_SP)
            return end;
    }

    /* A frame lies above SP, unless its code goes back to another stack. */
    uintptr_t sp = registers->value[ARCH_SP], cfa = caller->value[ARCH_SP];
    if ((cfa < sp && sp - cfa < LEAST_STACK_DISTANCE) ||
        (cfa <= sp && ++walk->stack_switches > MAX_STACK_SWITCHES))
        return WALK_NO_UNWIND_DATA;

    enum walk_end end = formula_evaluate(walk, &machine->operands[OPERAND_TARGET], &value);
    caller->pc = arch_code_address(value);
    return end;
}

static bool rests_on_sp(const struct machine *machine)
{
    return machine->operands[ARCH_SP].base == ARCH_SP ||
           machine->operands[OPERAND_TARGET].base == ARCH_SP;
}

static bool find_saved(const struct machine *machine, unsigned number, intptr_t *place)
{
    const struct formula *address = machine_saved_place(machine, number);

    *place = 0;
    if (formula_is_unchanged(&machine->operands[number], number))
        return true;
    if (!address || !formula_is_sum(address, ARCH_SP))
        return false;
    *place = address->first - (intptr_t)ARCH_CALL_PUSHES * WORD_SIZE;
    return true;
}

/* The machine has come from the function's entry to the frame's PC. */
static bool find_layout_from_entry(const struct walk *walk, const struct machine *machine,
                                   struct layout *layout)
{
    bool has_fp = formula_is_sum(&machine->operands[ARCH_FP], ARCH_SP) &&
                  register_is_known(&walk->registers, ARCH_FP);

    layout->base = has_fp ? ARCH_FP : ARCH_SP;
    layout->cfa = (intptr_t)ARCH_CALL_PUSHES * WORD_SIZE - machine->operands[layout->base].first;
    layout->ra = -WORD_SIZE;
    return (has_fp || !walk->sp_is_vague) &&
           formula_is_sum(&machine->operands[layout->base], ARCH_SP) &&
           (ARCH_CALL_PUSHES || find_saved(machine, ARCH_RA, &layout->ra)) &&
           find_saved(machine, ARCH_FP, &layout->fp);
}

/* Whether the function at `entry` has the frame that was found, or may have. */
static bool entry_agrees(struct walk *walk, struct follower *follower, uintptr_t entry,
                         uintptr_t cfa)
{
    const struct registers *registers = &walk->registers;
    struct layout layout;

    if (follow_from_entry(follower, entry, registers->pc, EFFORT_FROM_ENTRY))
        return !find_layout_from_entry(walk, &follower->machine, &layout) ||
               registers->value[layout.base] + (uintptr_t)layout.cfa == cfa;
    /* On i386, arguments are pushed for every call, and some callees take them off. */
    return WORD_SIZE == 8 && !follower->is_thorough && may_lead_to(walk, entry, registers->pc);
}

/* A path may have run off its function's end: past a call that never returns, or where a compiler
 * knew a branch to be impossible. The word that it finds is then unlikely to have called this code.
 * Uses the follower up. */
static bool caller_fits(struct walk *walk, struct follower *follower,
                        const struct registers *caller)
{
    bool is_aligned = caller->value[ARCH_SP] % CALL_ALIGNMENT == 0;
    uintptr_t target = 0;

    if (follower->left_by_data || (is_aligned && !follower->crosses_call))
        return true;
    switch (call_in_module_before(walk, caller->pc, &target)) {
    case CALL_DIRECT:
        return (!follower->crosses_call && may_lead_to(walk, target, walk->registers.pc)) ||
               entry_agrees(walk, follower, target, caller->value[ARCH_SP]);
    case CALL_INDIRECT:
        return is_aligned || !rule_is_from_data(rule_find(walk->code, caller->pc - 1, false,
                                                          &walk->checked_module));
    default:
        return true;
    }
}

/* The follower has found a return. */
static enum walk_end take_return(struct walk *walk, struct rule rule, struct follower *follower,
                                 enum verdict *verdict)
{
    const struct machine *machine = &follower->machine;
    const struct registers *registers = &walk->registers;
    struct registers caller;
    struct layout layout;
    bool has_layout = find_layout(machine, &layout);

    /* Only a call fixes which of the two holds in all of a stretch of code. */
    if (has_layout && (registers->follows_call || rule.module == LIVE_NO_MODULE))
        prefer_fp(registers, &layout);
    if (!formula_is_known(&machine->operands[ARCH_SP]) ||
        (has_layout && is_record(&layout) && follower->pops_arguments)) {
        *verdict = VERDICT_RECORD;
        return WALK_NO_UNWIND_DATA;
    }
    if (walk->sp_is_vague && rests_on_sp(machine) && !(has_layout && layout.base == ARCH_FP)) {
        /* What lies below the frame's record is its own, and no sign of a missing frame. */
        if (has_layout && layout.fp && layout.cfa + layout.fp > 0)
            walk->registers.value[ARCH_SP] += (uintptr_t)(layout.cfa + layout.fp);
        return WALK_NO_UNWIND_DATA;
    }

    enum walk_end end = evaluate_caller(walk, machine, &caller);
    if (end != WALK_GOES_ON)
        return end;
    if (!walk_can_enter(walk, caller.pc))
        return WALK_NO_UNWIND_DATA;

    const struct module *module = module_before(walk, caller.pc);
    bool follows_call = is_return_address_in(walk, module, caller.pc);
    /* Go and some interpreters make up return addresses, which only a frame record vouches for. */
    if (!follows_call) {
        if (has_layout && is_record(&layout)) {
            *verdict = VERDICT_RECORD;
            return WALK_NO_UNWIND_DATA;
        }
        if (!is_in_same_runtime(walk, rule, caller.pc))
            return WALK_NO_UNWIND_DATA;
    }

    bool sp_is_exact = !follower->pops_arguments;
    bool is_lasting = has_layout && sp_is_exact && !follower->depends_on_data;
    uintptr_t last = last_with_layout(follower, &layout);

    if (rule.module != LIVE_NO_MODULE && !caller_fits(walk, follower, &caller))
        return WALK_NO_UNWIND_DATA;
    if (is_lasting && rule.module != LIVE_NO_MODULE)
        keep_as_rule(walk, rule, &layout, last);
    else if (is_lasting && is_record(&layout) && layout.cfa == (intptr_t)2 * WORD_SIZE)
        *verdict = VERDICT_EXACT_RECORD;
    walk->registers = caller;
    walk_enter_caller(walk, module && follows_call, sp_is_exact);
    return WALK_GOES_ON;
}

__attribute__((noinline)) enum walk_end step_by_following(struct walk *walk, struct rule rule,
                                                          enum verdict *verdict)
{
    const struct registers *registers = &walk->registers;
    const struct module *module = walk_module_of(walk, rule);
    unsigned effort = effort_left(walk, EFFORT_TO_RETURN);
    /* A thread will return to a true return address, so its page stays. */
    bool is_running =
        !module && (!registers->follows_call || (*verdict == VERDICT_CALLS && !walk->sp_is_vague));
    struct follower follower;

    follower_begin(&follower, walk, module, is_running ? page_of(registers->pc) : 0);
    if (follow_to_return(&follower, effort))
        return take_return(walk, rule, &follower, verdict);
    if (follower.needs_register && walk->can_retry)
        return WALK_NEEDS_REGISTER;
    if (follower.uses_fp_for_data)
        *verdict = VERDICT_NO_RECORD;
    else if (effort > EFFORT_FOR_ANY_FRAME)
        *verdict = VERDICT_OPAQUE;
    return WALK_NO_UNWIND_DATA;
}

/* The target of the direct call that a word returns from, or 0. */
static uintptr_t callee_named_by(struct walk *walk, struct rule rule, uintptr_t word)
{
    uintptr_t address = arch_code_address(word), target = 0;
    enum call_kind call = is_in_same_runtime(walk, rule, address) && walk_can_read_anywhere(walk)
                              ? call_before(walk, NULL, address, &target)
                              : call_in_module_before(walk, address, &target);

    /* A call of the next instruction only reads the PC. */
    return call == CALL_DIRECT && target != address ? target : 0;
}

/* Even a stale return address names a function. If that leads to the PC, it shows the true layout;
 * and the caller that this gives must have called the same function. */
static bool try_entry(struct walk *walk, struct rule rule, struct follower *follower,
                      uintptr_t entry)
{
    struct registers *registers = &walk->registers;
    uintptr_t return_address = registers->value[ARCH_RA], fp = 0;
    struct layout layout;

    if (!follow_from_entry(follower, entry, registers->pc, EFFORT_FROM_ENTRY) ||
        !find_layout_from_entry(walk, &follower->machine, &layout))
        return false;

    uintptr_t sp = registers->value[ARCH_SP];
    uintptr_t cfa = registers->value[layout.base] + (uintptr_t)layout.cfa;
    if (cfa <= sp - !registers->follows_call ||
        (layout.ra ? !walk_read_word(walk, sp, cfa + (uintptr_t)layout.ra, &return_address)
                   : !register_is_known(registers, ARCH_RA)) ||
        (layout.fp && !walk_read_word(walk, sp, cfa + (uintptr_t)layout.fp, &fp)) ||
        callee_named_by(walk, rule, return_address) != entry)
        return false;

    if (rule.module != LIVE_NO_MODULE)
        keep_as_rule(walk, rule, &layout, registers->pc);
    registers->known &= REGISTER_BIT(ARCH_FP);
    if (layout.fp)
        register_set(registers, ARCH_FP, fp);
    register_set(registers, ARCH_SP, cfa);
    registers->pc = arch_code_address(return_address);
    registers->follows_call = true;
    return true;
}

__attribute__((noinline)) enum walk_end step_by_entry(struct walk *walk, struct rule rule)
{
    const struct registers *registers = &walk->registers;
    uintptr_t sp = registers->value[ARCH_SP], tried = 0;
    struct follower follower;
    int trials = 0, words = rule.module ? ENTRY_SEARCH_WORDS : ENTRY_SEARCH_WORDS_IF_GENERATED;

    follower_begin(&follower, walk, walk_module_of(walk, rule), 0);
    /* The first place to look is the register that a call may have set. */
    for (int i = register_is_known(registers, ARCH_RA) && !ARCH_CALL_PUSHES ? -1 : 0;
         i < words && trials < ENTRY_TRIALS && walk->effort < MAX_EFFORT; i++) {
        uintptr_t word = registers->value[ARCH_RA];

        if (i >= 0 && !walk_read_word(walk, sp, sp + (uintptr_t)i * WORD_SIZE, &word))
            break;

        uintptr_t entry = callee_named_by(walk, rule, word);
        if (!entry || entry == tried || !may_lead_to(walk, entry, registers->pc))
            continue;
        if (try_entry(walk, rule, &follower, entry)) {
            walk_enter_caller(walk, returns_into_module(walk, registers->pc), true);
            return WALK_GOES_ON;
        }
        tried = entry;
        trials++;
    }
    return WALK_NO_UNWIND_DATA;
}
