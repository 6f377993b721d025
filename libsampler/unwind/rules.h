/* How to step from an address to its caller, boiled down to a few bytes and cached. */
#ifndef SAMPLER_UNWIND_RULES_H
#define SAMPLER_UNWIND_RULES_H

#include "base/hash.h"
#include "base/warm.h"
#include "dwarf/cfi.h"
#include "modules/table.h"
#include "unwind/verdicts.h"

enum rule_kind {
    RULE_FROM_SP,   /* CFA = SP + cfa_words */
    RULE_FROM_FP,   /* CFA = FP + cfa_words */
    RULE_ROOT,      /* there is no caller */
    RULE_COROUTINE, /* the same, for the return address that makecontext makes up */
    RULE_COMPLEX,   /* needs cfi_step */
    RULE_NONE,      /* there is no unwind data */
};

enum rule_flags {
    RULE_HIDDEN = 1,     /* the profiler's own code */
    RULE_UNLOADABLE = 2, /* valid only if the same module is still there */
    RULE_MENDED = 4,     /* the unwind data had a known fault */
    RULE_SIGNAL = 8,     /* the frame is a signal trampoline's */
    RULE_READABLE = 16,  /* the code can be read, by a thread that is running in it */
    RULE_FOLLOWED = 32,  /* there is no unwind data, and the rule was read from the instructions */
};

/*   | caller's frame |
 *   |----------------| <- CFA, the caller's SP
 *   | return address | <- CFA + ra_words
 *   | caller's FP    | <- CFA + fp_words
 *   | ...            | <- SP
 *
 * An offset of 0 means that the register has not been saved, and still holds its value. */
struct rule {
    uint64_t module : 12;
    uint64_t flags : 6;
    uint64_t kind : 3;
    uint64_t cfa_words : 17;
    int64_t ra_words : 13;
    int64_t fp_words : 13;
};

static inline bool rule_is_from_data(struct rule rule)
{
    return rule.kind != RULE_NONE && !(rule.flags & RULE_FOLLOWED);
}

/* Two tables hold rules. Both can be read and written by any thread without a lock.
 *
 * The large one holds every rule that has been worked out. Most hold for a stretch of code, and are
 * filed under its block, so that one parse serves all the PCs and calls in it. Those of prologues
 * and epilogues change at each instruction, and are filed under their address, as are those that
 * a crowded block has no room for.
 *
 * The small one repeats the rules of recent return addresses, and fits in two pages. */
enum { RULE_WAYS = 4, RULE_SET_BITS = 11, RECENT_SET_BITS = 8, RECENT_WAYS = 2, RULE_BLOCK = 2048 };

/* `check` is mixed from the key and the rule, so two writers' halves match no key. */
struct rule_entry {
    _Alignas(16) _Atomic uint64_t check;
    _Atomic uint64_t rule;
};

/* Starts zeroed, and serves one module table. */
struct rule_cache {
    _Alignas(SMALLEST_PAGE) struct rule_entry recent[1 << RECENT_SET_BITS][RECENT_WAYS];
    struct rule_entry all[1 << RULE_SET_BITS][RULE_WAYS];
    struct verdicts verdicts;
};

/* The code of the process that is walked. */
struct code_map {
    struct module_table *modules;
    struct rule_cache *rules;
};

union rule_bits {
    struct rule rule;
    uint64_t bits;
};

static ALWAYS_INLINE uint64_t rule_mix(uint64_t key, struct rule rule)
{
    return ~key ^ hash_add(0, (union rule_bits){.rule = rule}.bits);
}

/* Returns the entry's key. A rule names a module, so reading it acquires that module's entry. */
static ALWAYS_INLINE uint64_t rule_entry_load(struct rule_entry *entry, struct rule *rule)
{
    *rule =
        (union rule_bits){.bits = atomic_load_explicit(&entry->rule, memory_order_acquire)}.rule;
    return rule_mix(atomic_load_explicit(&entry->check, memory_order_relaxed), *rule);
}

static ALWAYS_INLINE struct rule_entry *rule_set(struct rule_cache *cache, uintptr_t key)
{
    return cache->all[hash_add(0, key) >> (64 - RULE_SET_BITS)];
}

static ALWAYS_INLINE struct rule_entry *recent_set(struct rule_cache *cache, uintptr_t address)
{
    return cache->recent[hash_add(0, address) >> (64 - RECENT_SET_BITS)];
}

/* A rule from here, as from the large table, may be that of a module that has gone. */
static ALWAYS_INLINE bool rule_find_recent(struct rule_cache *cache, uintptr_t address,
                                           struct rule *rule)
{
    struct rule_entry *set = recent_set(cache, address);

    return rule_entry_load(&set[0], rule) == address || rule_entry_load(&set[1], rule) == address;
}

static ALWAYS_INLINE void rule_warm(struct rule_cache *cache, uintptr_t address)
{
    __builtin_prefetch(rule_set(cache, address / RULE_BLOCK));
    __builtin_prefetch(rule_set(cache, address));
}

enum { ONLY_PERMANENT_MODULES = MAX_MODULES };

/* `*checked_module` remembers, within one walk, an unloadable module that was found to be there.
 * With ONLY_PERMANENT_MODULES, no other is read. */
struct rule rule_find(struct code_map code, uintptr_t address, bool follows_call,
                      unsigned *checked_module);

/* The same for a return address, on a small stack: RULE_NONE unless the rule is in the cache. */
struct rule rule_recall(struct code_map code, uintptr_t address, unsigned *checked_module);

/* Keeps what was read from the code of a module, in place of `rule`, if a rule can express it. */
void rule_learn(struct rule_cache *cache, struct rule rule, const struct cfi_row *row,
                struct cfi_range range, bool follows_call);

/* Takes the cache's page faults at once, rather than in one sample after another. */
void rules_populate(struct rule_cache *cache);

#endif
