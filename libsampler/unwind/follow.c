#include "unwind/follow.h"

#include "unwind/blanket_data.h"
#include "unwind/callees.h"
#include "unwind/walk_steps.h"

enum {
    LONGEST_STACK_LOOP = 64,
    LONGEST_PROOF = 512,
};

enum progress { GOES_ON, DEAD_END, ARRIVED };
enum belief { REFUTED, DOUBTED, BELIEVED };

static const uint8_t watched[WATCHED_COUNT] = {ARCH_SP, ARCH_FP, ARCH_RA};

enum walk_end formula_evaluate(struct walk *walk, const struct formula *formula, uintptr_t *value)
{
    const struct registers *registers = &walk->registers;
    uintptr_t live = walk->is_guess ? 0 : registers->value[ARCH_SP];

    if (!formula_is_known(formula))
        return WALK_NO_UNWIND_DATA;
    if (formula->base != OPERAND_ZERO && !register_is_known(registers, formula->base))
        return WALK_NEEDS_REGISTER;
    *value = (formula->base == OPERAND_ZERO ? 0 : registers->value[formula->base]) +
             (uintptr_t)formula->first;
    for (int i = 0; i < FORMULA_STEPS && formula->steps[i]; i++) {
        if (formula->steps[i] != STEP_LOAD)
            *value &= UINTPTR_MAX << formula->steps[i];
        else if (!walk_read_word(walk, live, *value, value))
            return WALK_NO_UNWIND_DATA;
        *value += (uintptr_t)(intptr_t)formula->added[i];
    }
    return WALK_GOES_ON;
}

static bool is_spent(const struct follower *follower)
{
    return follower->code.walk->effort > follower->effort_limit;
}

static bool crosses_calls(const struct follower *follower)
{
    return follower->pass == PASS_ACROSS_CALLS || follower->code.stretch.has_data;
}

/* A return is nearer beyond a jump forward. Where calls are crossed, the straight way is safer,
 * since compilers move the calls that never return out of it. */
static bool prefers_target(const struct follower *follower, const struct instruction *branch,
                           uintptr_t pc)
{
    if (follower->goal)
        return branch->target > pc && branch->target <= follower->goal;
    return branch->target > pc && !crosses_calls(follower);
}

/* Adds up how far a row of instructions moves SP. `last` receives the one that ends it. */
static intptr_t sp_moved_between(struct follower *follower, uintptr_t start, uintptr_t end,
                                 struct instruction *last)
{
    intptr_t moved = 0;

    instruction_begin(last);
    for (uintptr_t at = start; at < end && last->flow <= FLOW_BRANCH; at += last->size) {
        code_read(&follower->code, at, last);
        for (unsigned i = 0; i < last->effect_count; i++) {
            const struct effect *effect = &last->effects[i];

            if (effect->operand == ARCH_SP && effect->base == ARCH_SP && effect->kind == EFFECT_SET)
                moved += effect->amount;
        }
    }
    return moved;
}

/* A loop that moves SP, as one that probes a large frame does, leaves it at an unknown place. Its
 * test is a branch back at its end, or one that leads past a jump back. */
static bool tests_stack_loop(struct follower *follower, const struct instruction *branch,
                             uintptr_t pc)
{
    struct instruction last;

    if (pc - branch->target <= LONGEST_STACK_LOOP)
        return sp_moved_between(follower, branch->target, pc, &last) && last.flow <= FLOW_BRANCH;
    if (branch->target - pc > LONGEST_STACK_LOOP)
        return false;

    intptr_t moved = sp_moved_between(follower, pc + branch->size, branch->target, &last);
    if (last.flow != FLOW_JUMP || pc - last.target > LONGEST_STACK_LOOP)
        return false;
    return moved + sp_moved_between(follower, last.target, pc, &last) != 0;
}

static void note_call(struct follower *follower)
{
    const struct formula *sp = &follower->machine.operands[ARCH_SP];

    if (formula_is_sum(sp, ARCH_SP) && sp->first > follower->call_sp.highest)
        follower->call_sp.highest = sp->first;
    follower->call_sp.last = *sp;
    follower->crosses_call = true;
}

static void run(struct follower *follower, const struct instruction *instruction, uintptr_t pc)
{
    if (instruction->flow == FLOW_CALL)
        note_call(follower);
    machine_run(&follower->machine, instruction);
    if (instruction->flow == FLOW_BRANCH && tests_stack_loop(follower, instruction, pc))
        follower->machine.operands[ARCH_SP] = follower->machine.operands[OPERAND_UNKNOWN];
}

static void restart_machine(struct follower *follower)
{
    machine_reset(&follower->machine);
    follower->is_machine_current = true;
    follower->depends_on_data = follower->crosses_call = false;
    follower->call_sp.highest = INTPTR_MIN;
    follower->call_sp.last = follower->machine.operands[OPERAND_UNKNOWN];
    if (follower->starts_after_call) {
        struct instruction call;

        instruction_begin(&call);
        instruction_transfer(&call, FLOW_CALL, 0);
        run(follower, &call, 0);
    }
}

/* Where an indirect jump will go, or 0. */
static uintptr_t resolve_jump(struct follower *follower)
{
    const struct formula *target = &follower->machine.operands[OPERAND_TARGET];
    bool is_fixed = target->base == OPERAND_ZERO && !target->steps[1];
    uintptr_t address;

    /* At a function's entry the registers held other things than they do now. */
    if (!is_fixed && (follower->goal || (target->steps[0] && follower->machine.has_lost_store)))
        return 0;

    enum walk_end end = formula_evaluate(follower->code.walk, target, &address);
    follower->needs_register |= end == WALK_NEEDS_REGISTER;
    follower->depends_on_data |= !is_fixed && end == WALK_GOES_ON;
    return end == WALK_GOES_ON && may_be_code(address) ? arch_code_address(address) : 0;
}

/* Whether the straight way through a function leads to a return. */
static bool surely_returns(struct follower *follower, uintptr_t function)
{
    struct instruction instruction;

    for (int count = 0; function && count < LONGEST_PROOF && !is_spent(follower); count++) {
        code_read(&follower->code, function, &instruction);
        if (instruction.flow > FLOW_JUMP)
            return instruction.flow == FLOW_RETURN;
        function = instruction.flow == FLOW_JUMP ? instruction.target : function + instruction.size;
    }
    return false;
}

/* Runs the machine along the path as far as `end`, which the search has reached without it. If
 * `doubted_sp` is given, every call that is made with that SP must be shown to return. */
static bool replay(struct follower *follower, uintptr_t end, const struct formula *doubted_sp)
{
    struct instruction instruction;
    uintptr_t pc = follower->start;
    unsigned fork = 0;

    restart_machine(follower);
    while (pc && (pc != end || fork < follower->fork_count) && !is_spent(follower)) {
        code_read(&follower->code, pc, &instruction);
        if (instruction.flow >= FLOW_RETURN ||
            (instruction.flow == FLOW_BRANCH && fork == follower->fork_count))
            return false; /* the code has changed meanwhile */
        if (instruction.flow == FLOW_CALL && doubted_sp &&
            formulas_are_equal(doubted_sp, &follower->machine.operands[ARCH_SP]) &&
            !surely_returns(follower, instruction.target))
            return false;

        bool branches = instruction.flow == FLOW_BRANCH &&
                        prefers_target(follower, &instruction, pc) == !!follower->untried[fork++];
        run(follower, &instruction, pc);
        if (instruction.flow == FLOW_JUMP)
            pc = instruction.target ? instruction.target : resolve_jump(follower);
        else
            pc = branches ? instruction.target : pc + instruction.size;
    }
    return pc == end && fork == follower->fork_count;
}

static bool bring_machine_to(struct follower *follower, uintptr_t pc)
{
    return follower->is_machine_current || replay(follower, pc, NULL);
}

/* After a call that never returns mostly comes another function, whose return takes the word at the
 * SP of that call. A true return takes a higher one, unless the call was made with no frame at all.
 * Only hand-written code does that, and it shows in the alignment, or else in a callee that
 * returns. */
static enum belief judge_slot(struct follower *follower, const struct formula *slot)
{
    struct walk *walk = follower->code.walk;
    const struct formula *target = &follower->machine.operands[OPERAND_TARGET];
    bool is_plain = formula_is_sum(slot, ARCH_SP);
    uintptr_t address, callee = 0;

    if (!ARCH_CALL_PUSHES || !formula_is_known(slot))
        return BELIEVED;
    /* Code that keeps its return address elsewhere pushes it just before it returns. */
    if (!target->steps[0] || (is_plain && target->first != slot->first))
        return is_plain && slot->first + WORD_SIZE < follower->call_sp.highest ? REFUTED : BELIEVED;
    if (is_plain && slot->first < follower->call_sp.highest)
        return REFUTED;
    if (is_plain ? slot->first > follower->call_sp.highest
                 : !formulas_are_equal(slot, &follower->call_sp.last))
        return BELIEVED;
    if (WORD_SIZE == 8 && !walk->sp_is_vague &&
        formula_evaluate(walk, slot, &address) == WALK_GOES_ON && address % CALL_ALIGNMENT != 0)
        return BELIEVED;
    if (!follower->starts_after_call || !formula_is_unchanged(slot, ARCH_SP))
        return DOUBTED;
    return call_before(walk, follower->code.running, follower->start, &callee) == CALL_DIRECT &&
                   surely_returns(follower, callee)
               ? DOUBTED
               : REFUTED;
}

static bool returns_by_record(const struct machine *machine)
{
    const struct formula *target = &machine->operands[OPERAND_TARGET];
    const struct formula *fp = &machine->operands[ARCH_FP];

    return formula_is_word(target, ARCH_FP) && target->first == WORD_SIZE &&
           formula_is_word(fp, ARCH_FP) && fp->first == 0;
}

/* Leaves the function at `pc`: by that instruction, or without one by the unwind data there. */
static bool leave(struct follower *follower, uintptr_t pc, const struct instruction *instruction)
{
    struct cfi_frame frame;

    follower->is_machine_current = false;
    follower->pops_arguments = instruction && instruction->popped_arguments;
    follower->left_by_data = !instruction && pc != follower->code.stretch.start;
    if (instruction) {
        machine_run(&follower->machine, instruction);
        return true;
    }
    /* Data that says nothing at all is right only at the function's entry. */
    return cfi_find(&follower->code.module->image.tables, pc, &frame) &&
           !(follower->left_by_data && is_blanket(&frame) && is_as_at_entry(&frame.row)) &&
           machine_return_by(&follower->machine, &frame.row);
}

/* Only the stack is sure to keep a return address until it is used. */
static bool knows_way_back(const struct machine *machine)
{
    const struct formula *target = &machine->operands[OPERAND_TARGET];
    const struct formula *sp = &machine->operands[ARCH_SP];

    if (!formula_is_known(sp))
        return returns_by_record(machine);
    return formula_is_known(target) && !formula_is_sum(target, OPERAND_ZERO) &&
           (!target->steps[0] || target->base == sp->base || target->base == ARCH_SP ||
            target->base == ARCH_FP);
}

static enum progress arrive(struct follower *follower, uintptr_t pc,
                            const struct instruction *instruction)
{
    const struct formula *operands = follower->machine.operands;

    if (follower->goal || !bring_machine_to(follower, pc) || !leave(follower, pc, instruction) ||
        !knows_way_back(&follower->machine))
        return DEAD_END;

    struct formula slot = formula_plus(operands[ARCH_SP], -WORD_SIZE);
    enum belief belief = judge_slot(follower, &slot);
    return belief == BELIEVED || (belief == DOUBTED && replay(follower, pc, &slot) &&
                                  leave(follower, pc, instruction))
               ? ARRIVED
               : DEAD_END;
}

/* Whether the machine has just jumped to its return address, which it had taken off the stack. */
static bool jump_returns(struct follower *follower, uintptr_t destination)
{
    const struct formula *target = &follower->machine.operands[OPERAND_TARGET];
    const struct formula *sp = &follower->machine.operands[ARCH_SP];
    uintptr_t unused;

    if (returns_by_record(&follower->machine) || formula_is_unchanged(target, ARCH_RA) ||
        (ARCH_CALL_PUSHES && formula_is_word(target, ARCH_SP) && formula_is_sum(sp, ARCH_SP) &&
         target->first >= 0 && target->first + WORD_SIZE == sp->first))
        return true;
    return destination && !follower->code.module && !target->steps[0] &&
           call_before(follower->code.walk, NULL, destination, &unused) != CALL_NONE;
}

static enum progress jump_indirectly(struct follower *follower, uintptr_t *pc,
                                     const struct instruction *jump)
{
    uintptr_t at = *pc;

    if (!bring_machine_to(follower, at))
        return DEAD_END;
    machine_run(&follower->machine, jump);
    *pc = resolve_jump(follower);
    if (jump_returns(follower, *pc))
        return arrive(follower, at, jump);
    if (*pc)
        return GOES_ON;
    follower->is_thorough = false;
    /* A PLT stub whose table cannot be read, as in a walk of a copied stack, is a tail call. */
    if (ARCH_CALL_PUSHES && follower->code.module && !follower->code.stretch.has_data &&
        formula_is_word(&follower->machine.operands[OPERAND_TARGET], OPERAND_ZERO)) {
        struct instruction tail_call;

        instruction_begin(&tail_call);
        instruction_add(&tail_call, EFFECT_LOAD, OPERAND_TARGET, ARCH_SP, 0);
        instruction_add(&tail_call, EFFECT_SET, ARCH_SP, ARCH_SP, WORD_SIZE);
        return arrive(follower, at, &tail_call);
    }
    /* An interpreter's dispatch, or a switch: the frame is whole, as unwind data describes it. */
    return follower->code.stretch.has_data ? arrive(follower, at, NULL) : DEAD_END;
}

static bool points_fp_at_sp(const struct instruction *instruction)
{
    const struct effect *effect = &instruction->effects[0];

    return instruction->effect_count == 1 && effect->kind == EFFECT_SET &&
           effect->operand == ARCH_FP && effect->base == ARCH_SP && effect->amount == 0;
}

/* If a frame record has just been pushed, takes it off again and returns. */
static enum progress arrive_at_prologue(struct follower *follower, uintptr_t pc)
{
    const struct formula *operands = follower->machine.operands;
    struct instruction undo;

    instruction_begin(&undo);
    instruction_add(&undo, EFFECT_LOAD, ARCH_FP, ARCH_SP, 0);
    instruction_add(&undo, EFFECT_LOAD, OPERAND_TARGET, ARCH_SP, WORD_SIZE);
    instruction_add(&undo, EFFECT_SET, ARCH_SP, ARCH_SP, (intptr_t)2 * WORD_SIZE);
    undo.popped_arguments = !ARCH_CALL_PUSHES; /* there the record need not end its frame */
    return arrive(follower, pc, &undo) == ARRIVED &&
                   formula_is_unchanged(&operands[ARCH_FP], ARCH_FP) &&
                   formula_is_sum(&operands[ARCH_SP], ARCH_SP)
               ? ARRIVED
               : DEAD_END;
}

/* Marks a branch or a jump. Two that lie far apart may share a mark, which only loses a path. */
static bool visit(struct follower *follower, uintptr_t pc)
{
    size_t bit = pc / (ARCH_CALL_PUSHES ? 2 : 4) % VISITED_BITS;
    uint64_t *word = &follower->visited[bit / 64], mask = UINT64_C(1) << bit % 64;

    if (!follower->has_visited)
        __builtin_memset(follower->visited, 0, sizeof follower->visited);
    follower->has_visited = true;

    bool is_new = !(*word & mask);
    *word |= mask;
    return is_new;
}

static bool writes_data_to_fp(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->effect_count; i++) {
        const struct effect *effect = &instruction->effects[i];

        if (effect->operand == ARCH_FP && effect->kind != EFFECT_STORE && effect->base != ARCH_SP &&
            (effect->base != ARCH_FP || effect->kind != EFFECT_LOAD))
            return true;
    }
    return instruction->spoiled & REGISTER_BIT(ARCH_FP);
}

static void observe(struct follower *follower, const struct instruction *instruction, uintptr_t pc)
{
    if (follower->pass == PASS_WITHOUT_CALLS && !follower->code.stretch.has_data)
        follower->uses_fp_for_data |= writes_data_to_fp(instruction);
    if (pc != follower->row_end)
        follower->steady = 0;
    follower->row_end = pc + instruction->size;
    for (int i = 0; follower->steady && i < WATCHED_COUNT; i++) {
        if (follower->steady >> i & 1)
            follower->steady_until[i] = pc;
        if (instruction->flow == FLOW_CALL || instruction_changes(instruction, watched[i]))
            follower->steady &= ~(1U << i);
    }
}

static bool never_returns(struct follower *follower, uintptr_t callee)
{
    struct walk *walk = follower->code.walk;

    return callee && follower->code.module &&
           function_never_returns(walk, skip_stubs(walk, callee));
}

/* Goes past the instruction at `*pc`. */
static enum progress advance(struct follower *follower, uintptr_t *pc)
{
    const struct eh_stretch *stretch = &follower->code.stretch;
    struct instruction instruction;
    uintptr_t at = *pc;

    if (at == follower->goal)
        return bring_machine_to(follower, at) ? ARRIVED : DEAD_END;
    code_read(&follower->code, at, &instruction);
    /* A tail call. Data for the middle of a function may not allow for the way we came in. */
    if (stretch->has_data && at == stretch->start && at != follower->start && !follower->goal)
        return arrive(follower, at, NULL);
    observe(follower, &instruction, at);
    if (instruction.flow == FLOW_RETURN)
        return arrive(follower, at, &instruction);
    if (points_fp_at_sp(&instruction)) {
        follower->met_prologue = true;
        if (follower->pass == PASS_TO_PROLOGUE)
            return arrive_at_prologue(follower, at);
    }
    if (instruction.flow == FLOW_CALL && crosses_calls(follower) &&
        at + instruction.size != follower->goal && never_returns(follower, instruction.target))
        return DEAD_END;
    if (instruction.flow == FLOW_STOP ||
        (instruction.flow == FLOW_CALL && !crosses_calls(follower)) ||
        (instruction.flow == FLOW_BRANCH && follower->fork_count == MAX_FORKS) ||
        ((instruction.flow == FLOW_BRANCH || instruction.flow == FLOW_JUMP) &&
         !visit(follower, at))) {
        follower->met_call |= instruction.flow == FLOW_CALL;
        follower->is_thorough &= instruction.flow != FLOW_STOP && follower->fork_count < MAX_FORKS;
        return DEAD_END;
    }
    if (instruction.flow == FLOW_JUMP && !instruction.target)
        return jump_indirectly(follower, pc, &instruction);

    *pc = instruction.flow == FLOW_JUMP ? instruction.target : at + instruction.size;
    if (instruction.flow == FLOW_BRANCH) {
        bool jumps = prefers_target(follower, &instruction, at);

        follower->untried[follower->fork_count++] = jumps ? *pc : instruction.target;
        *pc = jumps ? instruction.target : *pc;
    }
    if (follower->is_machine_current)
        run(follower, &instruction, at);
    return GOES_ON;
}

/* Depth first. The machine runs along until the first dead end, and then only on demand. */
static bool search(struct follower *follower, enum pass pass, unsigned effort)
{
    uintptr_t pc = follower->row_end = follower->start;

    follower->pass = pass;
    follower->effort_limit = follower->code.walk->effort + effort;
    follower->fork_count = 0;
    follower->has_visited = false;
    follower->is_thorough = true;
    follower->steady = (1U << WATCHED_COUNT) - 1;
    restart_machine(follower);
    while (!is_spent(follower)) {
        enum progress progress = advance(follower, &pc);

        if (progress == ARRIVED)
            return true;
        if (progress == GOES_ON)
            continue;
        while (follower->fork_count > 0 && !follower->untried[follower->fork_count - 1])
            follower->fork_count--;
        if (follower->fork_count == 0)
            return false;
        pc = follower->untried[follower->fork_count - 1];
        follower->untried[follower->fork_count - 1] = 0;
        follower->is_machine_current = false;
        follower->steady = 0;
    }
    follower->is_thorough = false;
    return false;
}

void follower_begin(struct follower *follower, struct walk *walk, const struct module *running,
                    uintptr_t running_page)
{
    code_reader_begin(&follower->code, walk, running, running_page);
    follower->needs_register = follower->uses_fp_for_data = follower->depends_on_data = false;
    follower->met_call = follower->met_prologue = false;
}

bool follow_to_return(struct follower *follower, unsigned effort)
{
    struct walk *walk = follower->code.walk;
    const struct registers *registers = &walk->registers;
    uintptr_t callee = 0;

    follower->start = registers->pc;
    follower->goal = 0;
    follower->starts_after_call = registers->follows_call;
    if (registers->follows_call && follower->code.running &&
        call_before(walk, follower->code.running, registers->pc, &callee) == CALL_DIRECT &&
        function_never_returns(walk, skip_stubs(walk, callee)))
        return false;
    return search(follower, PASS_WITHOUT_CALLS, effort / 4) ||
           (follower->met_call && search(follower, PASS_ACROSS_CALLS, effort / 2)) ||
           (follower->met_prologue && !registers->follows_call &&
            search(follower, PASS_TO_PROLOGUE, effort / 4));
}

bool follow_from_entry(struct follower *follower, uintptr_t entry, uintptr_t goal, unsigned effort)
{
    follower->start = entry;
    follower->goal = goal;
    follower->starts_after_call = false;
    return search(follower, PASS_ACROSS_CALLS, effort);
}
