/* Steps through code without unwind data, by the surest way that works:
 *
 *   1. following its instructions to a return
 *   2. its frame pointer, if no other return address lies below the frame record
 *   3. following its instructions from an entry that a call on the stack names
 *   4. its frame pointer, if that looks like part of a chain, with a mark for the possible gap
 *
 * A frame that is found in these ways stays only if it, or a frame beyond it, returns to just after
 * a call. */
#include "unwind/callees.h"
#include "unwind/walk_steps.h"

enum {
    ENTRY_FRAMES_SIZE = 256, /* what the C library uses before it calls the program */
    MAX_WORDS_BELOW_RECORD = 512,
    LARGEST_OTHER_STACK = 1024 * 1024,
    WALKS_BETWEEN_AUDITS = 64,
};

void walk_enter_caller(struct walk *walk, bool is_sure, bool sp_is_exact)
{
    const struct registers *registers = &walk->registers;

    if (!reader_window_holds(&walk->reader, registers->value[ARCH_SP]))
        reader_enter_stack(&walk->reader, registers->value[ARCH_SP]);
    walk->effort += EFFORT_OF_LOOKUP;
    walk->is_guess = !is_sure;
    /* Where a call pushes, compiled code leaves SP just above the record of its callee. */
    walk->sp_is_vague = !sp_is_exact && (!ARCH_CALL_PUSHES || walk->is_guess ||
                                         !rule_is_from_data(walk_current_rule(walk)));
}

/*   | return address |
 *   | caller's FP    | <- FP */
struct frame_record {
    uintptr_t caller_fp;
    uintptr_t return_address;
};

static enum walk_end read_record(struct walk *walk, struct frame_record *record)
{
    const struct registers *registers = &walk->registers;
    uintptr_t fp = registers->value[ARCH_FP], sp = registers->value[ARCH_SP];
    uintptr_t live = walk->is_guess ? 0 : sp;

    if (!register_is_known(registers, ARCH_FP))
        return WALK_NEEDS_REGISTER;
    /* Just below SP lie dead frames. Far below may lie another stack, as in a call from Go to C. */
    if (fp < sp && (sp - fp < LEAST_STACK_DISTANCE || ++walk->stack_switches > MAX_STACK_SWITCHES))
        return WALK_NO_UNWIND_DATA;
    if (!walk_read_word(walk, live, fp, &record->caller_fp) ||
        !walk_read_word(walk, live, fp + WORD_SIZE, &record->return_address) ||
        record->caller_fp == fp)
        return WALK_NO_UNWIND_DATA;
    record->return_address = arch_code_address(record->return_address);
    return WALK_GOES_ON;
}

static enum walk_end leave_record(struct walk *walk, const struct frame_record *record,
                                  bool sp_is_exact)
{
    struct registers *registers = &walk->registers;

    if (!walk_can_enter(walk, record->return_address))
        return WALK_NO_UNWIND_DATA;
    registers->value[ARCH_SP] = registers->value[ARCH_FP] + sizeof *record;
    registers->value[ARCH_FP] = record->caller_fp;
    registers->known = REGISTER_BIT(ARCH_SP) | REGISTER_BIT(ARCH_FP);
    registers->pc = record->return_address;
    registers->follows_call = true;
    walk_enter_caller(walk, returns_into_module(walk, registers->pc), sp_is_exact);
    return WALK_GOES_ON;
}

/* Go ends a goroutine's chain with a null, under a made-up return into its runtime. */
static bool is_goroutine_root(struct walk *walk, struct rule rule)
{
    const struct registers *registers = &walk->registers;

    return register_is_known(registers, ARCH_FP) && registers->value[ARCH_FP] == 0 &&
           registers->follows_call && rule.module != LIVE_NO_MODULE &&
           walk->sure_depth + walk->is_guess == walk->trace.depth &&
           !is_return_address(walk, registers->pc);
}

static enum walk_end step_by_record(struct walk *walk, bool sp_is_exact)
{
    struct frame_record record;
    enum walk_end end = read_record(walk, &record);

    return end == WALK_GOES_ON ? leave_record(walk, &record, sp_is_exact) : end;
}

enum walk_end step_by_frame_pointer(struct walk *walk, struct rule rule)
{
    return is_goroutine_root(walk, rule) ? WALK_ROOT : step_by_record(walk, ARCH_CALL_PUSHES);
}

/* What lies between SP and the frame record, which may be that of an outer frame. */
enum clutter { NO_CALLER, UNLIKELY_CALLER, POSSIBLE_CALLER };

/* A stale return address is no sign of a missing frame if its callee cannot have led here. Go's
 * code has many of those, and no unwind data to tell a function's end by. */
static bool may_have_led_here(struct walk *walk, struct rule rule, uintptr_t callee)
{
    if (may_lead_to(walk, callee, walk->registers.pc))
        return true;

    struct rule first = rule_find(walk->code, callee, false, &walk->checked_module);
    return (rule_is_from_data(first) || first.module != rule.module) &&
           !function_is_regular(walk, callee);
}

static enum clutter judge_word(struct walk *walk, struct rule rule, uintptr_t word)
{
    uintptr_t target = 0;

    /* An adapter that moves a return address leaves the old copy. */
    if (word == walk->registers.pc || !may_be_return_address(walk, word))
        return NO_CALLER;

    const struct module *module = module_before(walk, word);
    enum call_kind call = module ? call_before(walk, module, word, &target) : CALL_NONE;
    if (call == CALL_DIRECT && walk_held_module_at(walk, target) &&
        !may_have_led_here(walk, rule, target))
        return UNLIKELY_CALLER;
    if (call != CALL_NONE ||
        verdict_find(&walk->code.rules->verdicts, frame_at(word, LIVE_NO_MODULE, true)))
        return POSSIBLE_CALLER;

    bool may_be_generated = !module && (rule.module || is_in_same_runtime(walk, rule, word));
    return may_be_generated && walk_can_read_anywhere(walk) &&
                   is_generated_return_address(walk, word)
               ? POSSIBLE_CALLER
               : NO_CALLER;
}

static bool are_on_one_stack(const struct walk *walk, uintptr_t sp, uintptr_t fp)
{
    if (is_on_thread_stack(walk, sp))
        return fp >= sp && is_on_thread_stack(walk, fp);
    return fp - sp < LARGEST_OTHER_STACK;
}

static enum clutter look_below_record(struct walk *walk, struct rule rule,
                                      const struct frame_record *record)
{
    const struct registers *registers = &walk->registers;
    uintptr_t sp = registers->value[ARCH_SP], size = registers->value[ARCH_FP] - sp, word;
    enum clutter worst = NO_CALLER, clutter;

    if (!ARCH_CALL_PUSHES && !registers->follows_call) {
        word = arch_code_address(registers->value[ARCH_RA]);
        if (!register_is_known(registers, ARCH_RA) ||
            (word != record->return_address && judge_word(walk, rule, word) == POSSIBLE_CALLER))
            return POSSIBLE_CALLER;
    }
    if (!are_on_one_stack(walk, sp, registers->value[ARCH_FP]))
        return UNLIKELY_CALLER;
    for (uintptr_t at = 0; at < size && worst < POSSIBLE_CALLER; at += WORD_SIZE) {
        if (at == (uintptr_t)MAX_WORDS_BELOW_RECORD * WORD_SIZE || walk->effort > 2 * MAX_EFFORT ||
            !walk_read_word(walk, sp, sp + at, &word))
            return POSSIBLE_CALLER;
        clutter = judge_word(walk, rule, arch_code_address(word));
        worst = clutter > worst ? clutter : worst;
    }
    return worst;
}

/* FP may also be a caller's pointer to a buffer, in which a dead frame has left a return address.
 */
static bool is_in_chain(struct walk *walk, const struct frame_record *record)
{
    uintptr_t fp = walk->registers.value[ARCH_FP], next = record->caller_fp, word;

    return next == 0 ||
           ((next > fp || fp - next >= LEAST_STACK_DISTANCE) && !is_return_address(walk, next) &&
            walk_read_word(walk, fp, next + WORD_SIZE, &word) &&
            may_be_code(arch_code_address(word)));
}

static enum walk_end step_out_of_opaque_code(struct walk *walk, struct rule rule,
                                             enum walk_end following, enum verdict *verdict)
{
    struct frame_record record;
    enum walk_end end =
        *verdict == VERDICT_NO_RECORD ? WALK_NO_UNWIND_DATA : read_record(walk, &record);
    enum clutter clutter =
        end == WALK_GOES_ON ? look_below_record(walk, rule, &record) : POSSIBLE_CALLER;

    if (clutter == NO_CALLER) {
        if (is_return_address(walk, record.return_address) ||
            is_in_same_runtime(walk, rule, record.return_address))
            *verdict = VERDICT_RECORD;
        return leave_record(walk, &record, false);
    }
    if (walk->can_retry && (following == WALK_NEEDS_REGISTER || end == WALK_NEEDS_REGISTER))
        return WALK_NEEDS_REGISTER;
    /* The other ways could make junk look confirmed. */
    if (walk->registers.follows_call && !*verdict && !is_return_address(walk, walk->registers.pc))
        return WALK_NO_UNWIND_DATA;
    if (walk->can_follow && step_by_entry(walk, rule) == WALK_GOES_ON)
        return WALK_GOES_ON;
    if (end != WALK_GOES_ON || !is_in_chain(walk, &record))
        return WALK_NO_UNWIND_DATA;
    if (clutter == POSSIBLE_CALLER && !trace_add(&walk->trace, LIVE_PSEUDO | LIVE_OMITTED))
        return WALK_TOO_DEEP;
    return leave_record(walk, &record, false);
}

__attribute__((noinline)) bool read_signal_frame(struct walk *walk, uintptr_t pc, uintptr_t sp,
                                                 struct registers *interrupted)
{
    size_t size = offsetof(ucontext_t, uc_mcontext) + (ARCH_REGISTERS + 8) * WORD_SIZE;
    uint8_t code[ARCH_SIGRETURN_SIZE];
    ucontext_t copy;

    if (!read_bytes(&walk->reader, code, pc, sizeof code) ||
        !read_bytes(&walk->reader, &copy, arch_signal_context(code, sp), size))
        return false;
    registers_from_context(interrupted, &copy);
    return true;
}

static enum walk_end leave_signal_frame(struct walk *walk)
{
    struct registers *registers = &walk->registers;

    /* On AArch64 the kernel puts a frame record above the context, but SP is exact only here. */
    if ((walk->sp_is_vague && !ARCH_CALL_PUSHES) || ++walk->stack_switches > MAX_STACK_SWITCHES ||
        !read_signal_frame(walk, registers->pc, registers->value[ARCH_SP], registers))
        return WALK_BAD_STACK;
    reader_enter_stack(&walk->reader, registers->value[ARCH_SP]);
    walk->is_guess = walk->sp_is_vague = false;
    return WALK_GOES_ON;
}

bool is_in_signal_trampoline(struct walk *walk, struct rule rule)
{
    const struct module *module = walk_module_of(walk, rule);
    const struct registers *registers = &walk->registers;

    if (module ? !module->is_runtime && module->path[0] != '[' && registers->follows_call
               : !ARCH_KERNEL_PLACES_SIGRETURN)
        return false;
    return is_sigreturn(walk, module, registers->pc) ||
           (!registers->follows_call &&
            is_sigreturn(walk, module, registers->pc - ARCH_SIGRETURN_SETUP));
}

/* The first frames of a thread are written in assembly, often without unwind data. */
static bool is_entry_frame(const struct walk *walk, const struct module *module)
{
    const struct stack_extent *extent = &walk->reader.stack;
    uintptr_t sp = walk->registers.value[ARCH_SP];

    return module && module->is_runtime && !walk->is_guess && sp < extent->high &&
           sp + ENTRY_FRAMES_SIZE >= extent->entry;
}

/* Whether a walk from a call, such as one of malloc, has yet to leave the module that made it. */
static bool is_still_in_first_caller(const struct trace *trace, struct rule rule)
{
    for (size_t i = 0; i < trace->depth; i++) {
        if (i == TRACE_LEAF_FRAMES || !(trace->frames[i] & LIVE_RETURN_ADDRESS) ||
            live_frame_module(trace->frames[i]) != rule.module)
            return false;
    }
    return trace->depth > 0;
}

/* Only code that a thread is sure to run can be followed: junk can be read as instructions too. */
static bool is_followable(struct walk *walk, struct rule rule, enum verdict verdict)
{
    const struct registers *registers = &walk->registers;

    if (!walk->can_follow || verdict > VERDICT_CALLS)
        return false;
    if (!registers->follows_call || verdict == VERDICT_CALLS)
        return true;
    return (rule.module != LIVE_NO_MODULE || walk->effort < MAX_EFFORT) &&
           is_return_address(walk, registers->pc);
}

/* Other code may be generated at the same address, so there a verdict is reached anew now and then.
 */
static enum verdict recall(struct walk *walk, live_frame place)
{
    struct verdicts *verdicts = &walk->code.rules->verdicts;

    if (live_frame_module(place) != LIVE_NO_MODULE || walk->sp_is_vague || !walk->can_follow ||
        walk->effort > MAX_EFFORT / 2)
        return verdict_find(verdicts, place);
    if (!walk->number)
        walk->number = atomic_fetch_add_explicit(&verdicts->walks, 1, memory_order_relaxed) + 1;
    return (walk->number + (hash_add(0, place) >> 32)) % WALKS_BETWEEN_AUDITS
               ? verdict_find(verdicts, place)
               : VERDICT_NONE;
}

enum walk_end step_without_cfi(struct walk *walk, struct rule rule)
{
    const struct registers *registers = &walk->registers;
    struct verdicts *verdicts = &walk->code.rules->verdicts;
    live_frame place = frame_at(registers->pc, rule.module, registers->follows_call);
    /* Generated code changes, and only where it has made a call is it likely to be met again. */
    bool is_kept = rule.module != LIVE_NO_MODULE || registers->follows_call;
    enum verdict known = is_kept ? recall(walk, place) : VERDICT_NONE, verdict = known;
    enum walk_end end = WALK_NO_UNWIND_DATA;

    if (registers->follows_call && is_entry_frame(walk, walk_module_of(walk, rule))) {
        /* A program with small frames calls the C library from that near the entry too. */
        bool goes_on = is_still_in_first_caller(&walk->trace, rule) &&
                       is_followable(walk, rule, known) &&
                       step_by_following(walk, rule, &verdict) == WALK_GOES_ON;

        return goes_on ? WALK_GOES_ON : WALK_ROOT;
    }
    if (is_goroutine_root(walk, rule))
        return WALK_ROOT;
    if (!known && is_in_signal_trampoline(walk, rule))
        return leave_signal_frame(walk);

    if (is_followable(walk, rule, known)) {
        end = step_by_following(walk, rule, &verdict);
        if (!verdict && rule.module == LIVE_NO_MODULE)
            verdict = VERDICT_CALLS;
    } else if (!known && is_kept && rule.module == LIVE_NO_MODULE && walk->can_follow &&
               walk->effort < MAX_EFFORT && reloads_sp_by_fp(walk, registers->pc)) {
        verdict = VERDICT_RECORD;
    }
    if (end != WALK_GOES_ON && (verdict == VERDICT_RECORD || verdict == VERDICT_EXACT_RECORD))
        end = step_by_record(walk, verdict == VERDICT_EXACT_RECORD);
    /* Without the hold, a plugin's return addresses cannot be told from other words. */
    else if (end != WALK_GOES_ON && walk_hold_modules(walk))
        end = step_out_of_opaque_code(walk, rule, end, &verdict);
    if (is_kept && verdict != known && walk->hold != HOLD_REFUSED)
        verdict_keep(verdicts, place, verdict);
    return end;
}

enum walk_end walk_conclude(struct walk *walk, enum walk_end end)
{
    struct trace *trace = &walk->trace;
    size_t depth = walk->sure_depth;

    /* Checking generated code costs a system call a frame, so it is left until it matters. */
    for (; depth < trace->depth && depth < TRACE_LEAF_FRAMES; depth++) {
        live_frame frame = trace->frames[depth];

        if (!(frame & LIVE_RETURN_ADDRESS) || live_frame_module(frame) != LIVE_NO_MODULE ||
            !is_generated_return_address(walk, (uintptr_t)(frame & LIVE_ADDRESS_MASK)))
            break;
    }
    trace_rewind(trace, depth);
    return end == WALK_NEEDS_REGISTER ? WALK_NO_UNWIND_DATA : end;
}
