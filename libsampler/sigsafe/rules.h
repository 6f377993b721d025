/* How to step from an address to its caller, boiled down to a few bytes and cached. */
#ifndef SAMPLER_SIGSAFE_RULES_H
#define SAMPLER_SIGSAFE_RULES_H

#include "sigsafe/hash.h"
#include "sigsafe/modules.h"

enum rule_kind {
    RULE_FROM_SP, /* CFA = SP + cfa_words */
    RULE_FROM_FP, /* CFA = FP + cfa_words */
    RULE_ROOT,    /* there is no caller */
    RULE_COMPLEX, /* needs cfi_step */
    RULE_NONE,    /* there is no unwind data */
};

enum rule_flags {
    RULE_HIDDEN = 1,     /* the profiler's own code */
    RULE_UNLOADABLE = 2, /* valid only if the same module is still there */
};

/*   | caller's frame |
 *   |----------------| <- CFA, the caller's SP
 *   | return address | <- CFA + ra_words
 *   | caller's FP    | <- CFA + fp_words
 *   | ...            | <- SP
 *
 * An offset of 0 means that the register has not been saved, and still holds its value. */
struct rule {
    uint64_t module : 14;
    uint64_t flags : 2;
    uint64_t kind : 3;
    uint64_t cfa_words : 19;
    int64_t ra_words : 13;
    int64_t fp_words : 13;
};

enum { RULE_SET_BITS = 12, RULE_WAYS = 4 };

/* Threads write entries without a lock. `check` is mixed from the address and the rule, so an
 * entry made of two writers' halves matches no address. */
struct rule_entry {
    _Alignas(16) _Atomic uint64_t check;
    _Atomic uint64_t rule;
};

extern struct rule_entry rule_cache[1 << RULE_SET_BITS][RULE_WAYS];

union rule_bits {
    struct rule rule;
    uint64_t bits;
};

static inline struct rule_entry *rule_set(uintptr_t address)
{
    return rule_cache[hash_add(0, address) >> (64 - RULE_SET_BITS)];
}

static inline uint64_t rule_check(uintptr_t address, uint64_t bits)
{
    return ~(uint64_t)address ^ hash_add(0, bits);
}

static inline bool rule_find_cached(uintptr_t address, struct rule *rule)
{
    struct rule_entry *set = rule_set(address);

    for (int way = 0; way < RULE_WAYS; way++) {
        union rule_bits found = {.bits =
                                     atomic_load_explicit(&set[way].rule, memory_order_relaxed)};

        if (atomic_load_explicit(&set[way].check, memory_order_relaxed) ==
            rule_check(address, found.bits)) {
            *rule = found.rule;
            return true;
        }
    }
    return false;
}

/* Works out the rule for an address in `module`, which is NULL for generated code, and caches it.
 */
struct rule rule_compute(const struct module *module, uintptr_t address);

#endif
