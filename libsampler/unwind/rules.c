#include "unwind/rules.h"

#include "base/sys.h"
#include "unwind/blanket_data.h"

enum { WORD = sizeof(uintptr_t), CFA_WORDS_LIMIT = 1 << 17, SAVED_WORDS_LIMIT = 1 << 12 };

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule is loaded in one piece");
_Static_assert(MAX_MODULES <= 1 << 12, "a rule has room for any module");

/* Where a register is saved, in words from the CFA, if a rule can say so. */
static ALWAYS_INLINE bool saved_words(const struct cfi_row *row, int number, int32_t *words)
{
    *words = row->how[number] == CFI_AT_OFFSET ? row->value[number] / WORD : 0;
    if (row->how[number] == CFI_UNCHANGED)
        return true;
    return *words != 0 && row->value[number] % WORD == 0 && *words > -SAVED_WORDS_LIMIT &&
           *words < SAVED_WORDS_LIMIT;
}

static ALWAYS_INLINE void condense(const struct cfi_row *row, bool is_signal_frame,
                                   struct rule *rule)
{
    int32_t ra_words, fp_words, cfa_words = row->cfa_offset / WORD;

    if (row->how[ARCH_RA] == CFI_UNDEFINED) {
        rule->kind = RULE_ROOT;
    } else if (is_signal_frame || row->how[ARCH_SP] != CFI_UNCHANGED ||
               (row->cfa_register != ARCH_SP && row->cfa_register != ARCH_FP) ||
               row->cfa_offset % WORD != 0 || cfa_words < 0 || cfa_words >= CFA_WORDS_LIMIT ||
               !saved_words(row, ARCH_RA, &ra_words) || !saved_words(row, ARCH_FP, &fp_words) ||
               (ARCH_CALL_PUSHES && ra_words == 0)) {
        rule->kind = RULE_COMPLEX;
    } else {
        rule->kind = row->cfa_register == ARCH_SP ? RULE_FROM_SP : RULE_FROM_FP;
        rule->cfa_words = (uint64_t)cfa_words;
        rule->ra_words = ra_words;
        rule->fp_words = fp_words;
    }
}

/* A key in the large table: the first address that the rule holds for, and how many more do. */
enum { EXTENT_SHIFT = LIVE_MODULE_SHIFT, LEAST_STRETCH = 24 };

/* Newest first: it hides a stale rule for the same address, and the oldest drops out. */
static ALWAYS_INLINE void push_entry(struct rule_entry *set, int ways, uint64_t key,
                                     struct rule rule)
{
    uint64_t bits = (union rule_bits){.rule = rule}.bits, check = rule_mix(key, rule);

    for (int way = 0; way < ways; way++) {
        uint64_t older_bits = atomic_load_explicit(&set[way].rule, memory_order_acquire);
        uint64_t older_check = atomic_load_explicit(&set[way].check, memory_order_relaxed);

        atomic_store_explicit(&set[way].rule, bits, memory_order_release);
        atomic_store_explicit(&set[way].check, check, memory_order_relaxed);
        bits = older_bits;
        check = older_check;
    }
}

/* One more would push out a neighbour, which may be just as hot. */
static ALWAYS_INLINE bool is_crowded(struct rule_cache *cache, uintptr_t block, unsigned module)
{
    struct rule oldest;
    uint64_t key = rule_entry_load(&rule_set(cache, block / RULE_BLOCK)[RULE_WAYS - 1], &oldest);

    return (key & LIVE_ADDRESS_MASK) - block < RULE_BLOCK && oldest.module == module;
}

static ALWAYS_INLINE void remember(struct rule_cache *cache, uintptr_t address,
                                   struct cfi_range range, struct rule rule)
{
    uintptr_t block = address / RULE_BLOCK * RULE_BLOCK;
    uintptr_t first = range.start > block ? range.start : block;
    uintptr_t last = range.end - block > RULE_BLOCK ? block + RULE_BLOCK - 1 : range.end - 1;

    if (range.end - range.start < LEAST_STRETCH || is_crowded(cache, block, rule.module))
        push_entry(rule_set(cache, address), RULE_WAYS, address, rule);
    else
        push_entry(rule_set(cache, address / RULE_BLOCK), RULE_WAYS,
                   first | (uint64_t)(last - first) << EXTENT_SHIFT, rule);
}

static ALWAYS_INLINE bool find_in_set(struct rule_entry *set, uintptr_t address, struct rule *rule)
{
    for (int way = 0; way < RULE_WAYS; way++) {
        uint64_t key = rule_entry_load(&set[way], rule), extent = key >> EXTENT_SHIFT;

        if (address - (key & LIVE_ADDRESS_MASK) <= extent && extent < RULE_BLOCK)
            return true;
    }
    return false;
}

static ALWAYS_INLINE struct rule compute(struct code_map code, const struct module *module,
                                         uintptr_t address)
{
    uintptr_t coroutine_return = code.modules->landmarks.coroutine_return;
    struct rule rule = {.kind = RULE_NONE, .module = module->id};
    struct cfi_range range = {address, address + 1};
    struct cfi_frame frame;

    rule.flags = (module->is_permanent ? 0 : RULE_UNLOADABLE) |
                 (is_profiler_code(code.modules, address) ? RULE_HIDDEN : 0) |
                 (address < module->image.readable_end ? RULE_READABLE : 0);

    module_expect_lookups(code.modules, module->id);
    if (address + 1 == coroutine_return) {
        rule.kind = RULE_COROUTINE;
    } else if (cfi_find(&module->image.tables, address, &frame) &&
               !(is_blanket(&frame) && blanket_is_wrong(&code.rules->verdicts, module, &frame))) {
        condense(&frame.row, frame.fde.is_signal_frame, &rule);
        rule.flags |=
            (frame.row.is_mended ? RULE_MENDED : 0) | (frame.fde.is_signal_frame ? RULE_SIGNAL : 0);
        if (frame.range.end != coroutine_return)
            range = frame.range;
    }
    remember(code.rules, address, range, rule);
    return rule;
}

/* `cached` has no module if nothing was found. */
MISS_PATH __attribute__((noinline)) static struct rule check_or_compute(struct code_map code,
                                                                        uintptr_t address,
                                                                        struct rule cached,
                                                                        unsigned *checked_module)
{
    const struct module *module;

    if (*checked_module == ONLY_PERMANENT_MODULES)
        module = permanent_module_at(code.modules, address);
    else if (*checked_module &&
             module_holds(module_with_id(code.modules, *checked_module), address))
        module = module_with_id(code.modules, *checked_module);
    else
        module = module_at(code.modules, address);
    /* Not cached: a library may be loaded where generated code was. */
    if (!module)
        return (struct rule){.kind = RULE_NONE};
    if (!module->is_permanent)
        *checked_module = module->id;
    return module->id == cached.module ? cached : compute(code, module, address);
}

SAMPLE_PATH struct rule rule_find(struct code_map code, uintptr_t address, bool follows_call,
                                  unsigned *checked_module)
{
    struct rule rule;

    __builtin_prefetch(rule_set(code.rules, address));
    if (!find_in_set(rule_set(code.rules, address / RULE_BLOCK), address, &rule) &&
        !find_in_set(rule_set(code.rules, address), address, &rule)) {
        rule = (struct rule){.module = LIVE_NO_MODULE};
        __builtin_prefetch(code.modules->permanent_ranges);
        __builtin_prefetch(module_with_id(code.modules, PROGRAM_MODULE));
        __builtin_prefetch(eh_search_hint(address));
        __builtin_prefetch(&code.modules->landmarks);
        /* Once serves all the misses of a walk, and the first is nearly always the leaf's. */
        if (!follows_call)
            WARM_CODE(sampler_miss_path);
    }
    if (rule.module == LIVE_NO_MODULE ||
        ((rule.flags & RULE_UNLOADABLE) && rule.module != *checked_module))
        rule = check_or_compute(code, address, rule, checked_module);
    if (follows_call && rule.module != LIVE_NO_MODULE)
        push_entry(recent_set(code.rules, address), RECENT_WAYS, address, rule);
    return rule;
}

struct rule rule_recall(struct code_map code, uintptr_t address, unsigned *checked_module)
{
    const struct rule none = {.kind = RULE_NONE};
    struct rule rule;

    if (!rule_find_recent(code.rules, address, &rule)) {
        if (!find_in_set(rule_set(code.rules, address / RULE_BLOCK), address, &rule) &&
            !find_in_set(rule_set(code.rules, address), address, &rule))
            return none;
        push_entry(recent_set(code.rules, address), RECENT_WAYS, address, rule);
    }
    if ((rule.flags & RULE_UNLOADABLE) && rule.module != *checked_module) {
        if (module_at(code.modules, address) != module_with_id(code.modules, rule.module))
            return none;
        *checked_module = rule.module;
    }
    return rule;
}

void rule_learn(struct rule_cache *cache, struct rule rule, const struct cfi_row *row,
                struct cfi_range range, bool follows_call)
{
    condense(row, false, &rule);
    rule.flags |= RULE_FOLLOWED;
    if (rule.kind > RULE_FROM_FP)
        return;
    remember(cache, range.start, range, rule);
    if (follows_call)
        push_entry(recent_set(cache, range.start), RECENT_WAYS, range.start, rule);
}

void rules_populate(struct rule_cache *cache)
{
    SYS(SYS_madvise, cache, offsetof(struct rule_cache, verdicts), POPULATE_WRITE);
}
