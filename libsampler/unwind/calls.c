/* Tells return addresses from other words, by the code around them. */
#include "unwind/code_reader.h"
#include "unwind/walk_steps.h"

enum {
    LONGEST_RELOAD = 6,               /* instructions */
    RUNTIME_SPAN = 256 * 1024 * 1024, /* the room that a runtime sets aside for its code */
};

enum call_kind call_before(struct walk *walk, const struct module *module, uintptr_t return_address,
                           uintptr_t *target)
{
    uint8_t code[ARCH_CALL_SIZE] = {0};
    size_t in_page = return_address % SMALLEST_PAGE;

    walk->effort += module && module->is_permanent ? 1 : EFFORT_OF_COPY;
    /* A trampoline may begin its mapping. */
    if (!module_read_code(module, &walk->reader, return_address - sizeof code, code, sizeof code) &&
        (in_page >= sizeof code || !read_bytes(&walk->reader, code + sizeof code - in_page,
                                               page_of(return_address), in_page)))
        return CALL_NONE;
    return arch_call_before(code, return_address, target);
}

const struct module *module_before(struct walk *walk, uintptr_t word)
{
    if (!may_be_return_address(walk, word))
        return NULL;
    walk->effort += 2;
    return walk_held_module_at(walk, word - 1);
}

enum call_kind call_in_module_before(struct walk *walk, uintptr_t word, uintptr_t *target)
{
    const struct module *module = module_before(walk, word);

    return module ? call_before(walk, module, word, target) : CALL_NONE;
}

bool is_generated_return_address(struct walk *walk, uintptr_t word)
{
    struct verdicts *verdicts = &walk->code.rules->verdicts;
    live_frame place = frame_at(word, LIVE_NO_MODULE, true);
    enum verdict verdict = verdict_find(verdicts, place);
    uintptr_t target;

    if (verdict == VERDICT_CALLS || verdict == VERDICT_EXACT_RECORD)
        return true;
    return call_before(walk, NULL, word, &target) != CALL_NONE;
}

bool is_return_address_in(struct walk *walk, const struct module *module, uintptr_t address)
{
    uintptr_t target;

    if (!module)
        return may_be_code(address) &&
               (is_generated_return_address(walk, address) || is_sigreturn(walk, NULL, address));
    return call_before(walk, module, address, &target) != CALL_NONE ||
           address == walk->code.modules->landmarks.coroutine_return ||
           is_sigreturn(walk, module, address);
}

bool is_return_address(struct walk *walk, uintptr_t word)
{
    return is_return_address_in(walk, module_before(walk, word), word);
}

bool returns_into_module(struct walk *walk, uintptr_t word)
{
    const struct module *module = module_before(walk, word);

    return module && is_return_address_in(walk, module, word);
}

bool is_in_same_runtime(struct walk *walk, struct rule rule, uintptr_t word)
{
    uintptr_t pc = walk->registers.pc;

    return rule.module == LIVE_NO_MODULE && may_be_code(word) &&
           (word > pc ? word - pc : pc - word) < RUNTIME_SPAN && !walk_held_module_at(walk, word);
}

bool is_sigreturn(struct walk *walk, const struct module *module, uintptr_t pc)
{
    uint8_t code[ARCH_SIGRETURN_SIZE];

    return module_read_code(module, &walk->reader, pc, code, sizeof code) &&
           arch_is_sigreturn(code);
}

bool reloads_sp_by_fp(struct walk *walk, uintptr_t pc)
{
    struct instruction instruction;
    struct code_reader code;

    code_reader_begin(&code, walk, NULL, 0);
    for (int count = 0; count < LONGEST_RELOAD; count++, pc += instruction.size) {
        const struct effect *effect = &instruction.effects[0];

        code_read(&code, pc, &instruction);
        if (instruction.flow != FLOW_NEXT || instruction_changes(&instruction, ARCH_FP))
            break;
        /* On AArch64 it goes through another register. */
        if (instruction.effect_count == 1 && effect->kind == EFFECT_LOAD &&
            (effect->operand == ARCH_SP || !ARCH_CALL_PUSHES) && effect->base == ARCH_FP &&
            effect->amount < 0)
            return true;
    }
    return false;
}
