#include "unwind/walk_hash.h"

uint64_t walk_to_hash(struct code_map code, const struct stack_extent *stack,
                      const struct call_site *site, uint32_t *depth)
{
    const uintptr_t word = sizeof(uintptr_t), low = site->sp, size = stack->high - low;
    uintptr_t pc = site->pc, sp = site->sp, fp = site->fp;
    unsigned checked_module = LIVE_NO_MODULE;
    uint64_t hash = 0;

    *depth = 0;
    if (sp < stack->low || sp >= stack->high)
        return 0;
    for (uint32_t count = 1;; count++) {
        struct rule rule;

        if (!rule_find_recent(code.rules, pc - 1, &rule) ||
            ((rule.flags & RULE_UNLOADABLE) && rule.module != checked_module))
            rule = rule_recall(code, pc - 1, &checked_module);
        hash = hash_add(hash, frame_at(pc, rule.module, false));
        if (rule.kind > RULE_FROM_FP) {
            *depth = count;
            return rule.kind == RULE_ROOT || rule.kind == RULE_COROUTINE ? hash | 1 : 0;
        }

        uintptr_t cfa = (rule.kind == RULE_FROM_FP ? fp : sp) + (uintptr_t)rule.cfa_words * word;
        uintptr_t ra_slot = cfa + (uintptr_t)rule.ra_words * word;
        uintptr_t fp_slot = rule.fp_words ? cfa + (uintptr_t)rule.fp_words * word : ra_slot;
        if (!rule.ra_words || cfa <= sp || cfa % word != 0 || ra_slot - low >= size ||
            fp_slot - low >= size)
            return 0;
        pc = arch_code_address(*(const uintptr_t *)ra_slot);
        fp = rule.fp_words ? *(const uintptr_t *)fp_slot : fp;
        sp = cfa;
    }
}
