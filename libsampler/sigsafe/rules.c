#include "sigsafe/rules.h"

#include "sigsafe/cfi.h"
#include "sigsafe/sys.h"

enum { WORD = sizeof(uintptr_t), CFA_WORDS_LIMIT = 1 << 19, SAVED_WORDS_LIMIT = 1 << 12 };

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule is loaded in one piece");

_Alignas(SMALLEST_PAGE) struct rule_entry rule_cache[1 << RULE_SET_BITS][RULE_WAYS];
_Alignas(SMALLEST_PAGE) struct rule_entry recent_rules[1 << RECENT_SET_BITS][RECENT_WAYS];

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
        uint64_t older_bits = atomic_load_explicit(&set[way].rule, memory_order_relaxed);
        uint64_t older_check = atomic_load_explicit(&set[way].check, memory_order_relaxed);

        atomic_store_explicit(&set[way].rule, bits, memory_order_relaxed);
        atomic_store_explicit(&set[way].check, check, memory_order_relaxed);
        bits = older_bits;
        check = older_check;
    }
}

/* One more would push out a neighbour, which may be just as hot. */
static ALWAYS_INLINE bool is_crowded(uintptr_t block, unsigned module)
{
    struct rule oldest;
    uint64_t key = rule_entry_load(&rule_set(block / RULE_BLOCK)[RULE_WAYS - 1], &oldest);

    return (key & LIVE_ADDRESS_MASK) - block < RULE_BLOCK && oldest.module == module;
}

static ALWAYS_INLINE void remember(uintptr_t address, struct cfi_range range, struct rule rule)
{
    uintptr_t block = address / RULE_BLOCK * RULE_BLOCK;
    uintptr_t first = range.start > block ? range.start : block;
    uintptr_t last = range.end - block > RULE_BLOCK ? block + RULE_BLOCK - 1 : range.end - 1;

    if (range.end - range.start < LEAST_STRETCH || is_crowded(block, rule.module))
        push_entry(rule_set(address), RULE_WAYS, address, rule);
    else
        push_entry(rule_set(address / RULE_BLOCK), RULE_WAYS,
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

static ALWAYS_INLINE struct rule compute(const struct module *module, uintptr_t address)
{
    struct rule rule = {.kind = RULE_NONE, .module = module->id};
    struct cfi_range range = {address, address + 1}, row_range;
    struct cfi_row row;
    struct fde fde;

    rule.flags = module->is_permanent ? 0 : RULE_UNLOADABLE;
    if (address >= program_layout.own_start && address < program_layout.own_end)
        rule.flags |= RULE_HIDDEN;

    if (address + 1 == program_layout.coroutine_return) {
        rule.kind = RULE_COROUTINE;
    } else if (eh_find_fde(&module->image.tables, address, &fde) &&
               cfi_find_row(&module->image.tables, &fde, address, &row, &row_range)) {
        condense(&row, fde.is_signal_frame, &rule);
        if (row_range.end != program_layout.coroutine_return)
            range = row_range;
    }
    remember(address, range, rule);
    return rule;
}

/* `cached` has no module if nothing was found. */
MISS_PATH __attribute__((noinline)) static struct rule
check_or_compute(uintptr_t address, struct rule cached, unsigned *checked_module)
{
    const struct module *module;

    if (*checked_module == ONLY_PERMANENT_MODULES)
        module = permanent_module_at(address);
    else if (*checked_module && module_holds(module_with_id(*checked_module), address))
        module = module_with_id(*checked_module);
    else
        module = module_at(address);
    /* Not cached: a library may be loaded where generated code was. */
    if (!module)
        return (struct rule){.kind = RULE_NONE};
    if (!module->is_permanent)
        *checked_module = module->id;
    return module->id == cached.module ? cached : compute(module, address);
}

SAMPLE_PATH struct rule rule_find(uintptr_t address, bool follows_call, unsigned *checked_module)
{
    struct rule rule;

    __builtin_prefetch(rule_set(address));
    if (!find_in_set(rule_set(address / RULE_BLOCK), address, &rule) &&
        !find_in_set(rule_set(address), address, &rule)) {
        rule = (struct rule){.module = LIVE_NO_MODULE};
        __builtin_prefetch(&favourites);
        __builtin_prefetch(module_with_id(PROGRAM_MODULE));
        __builtin_prefetch(eh_search_hint(address));
        __builtin_prefetch(&program_layout.own_start);
        /* Once serves all the misses of a walk, and the first is nearly always the leaf's. */
        if (!follows_call)
            WARM_CODE(sampler_miss_path);
    }
    if (rule.module == LIVE_NO_MODULE ||
        ((rule.flags & RULE_UNLOADABLE) && rule.module != *checked_module))
        rule = check_or_compute(address, rule, checked_module);
    if (follows_call && rule.module != LIVE_NO_MODULE)
        push_entry(recent_set(address), RECENT_WAYS, address, rule);
    return rule;
}

void rules_populate(void)
{
    SYS(SYS_madvise, rule_cache, sizeof rule_cache, POPULATE_WRITE);
}
