#include "sigsafe/rules.h"

#include "sigsafe/cfi.h"

enum { WORD = sizeof(uintptr_t), CFA_WORDS_LIMIT = 1 << 19, SAVED_WORDS_LIMIT = 1 << 12 };

_Static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule is loaded in one piece");

_Alignas(64) struct rule_entry rule_cache[1 << RULE_SET_BITS][RULE_WAYS];

/* Where a register is saved, in words from the CFA, if a rule can say so. */
static bool saved_words(const struct cfi_row *row, int number, int32_t *words)
{
    *words = row->how[number] == CFI_AT_OFFSET ? row->value[number] / WORD : 0;
    if (row->how[number] == CFI_UNCHANGED)
        return true;
    return *words != 0 && row->value[number] % WORD == 0 && *words > -SAVED_WORDS_LIMIT &&
           *words < SAVED_WORDS_LIMIT;
}

static void condense(const struct cfi_row *row, bool is_signal_frame, struct rule *rule)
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

static void remember(uintptr_t address, struct rule rule)
{
    union rule_bits fresh = {.rule = rule};
    uint64_t check = rule_check(address, fresh.bits);
    struct rule_entry *set = rule_set(address);

    /* Newest first: it hides a stale rule for the same address, and the oldest drops out. */
    for (int way = RULE_WAYS - 1; way >= 0; way--) {
        uint64_t bits =
            way ? atomic_load_explicit(&set[way - 1].rule, memory_order_relaxed) : fresh.bits;
        uint64_t mixed =
            way ? atomic_load_explicit(&set[way - 1].check, memory_order_relaxed) : check;

        atomic_store_explicit(&set[way].rule, bits, memory_order_relaxed);
        atomic_store_explicit(&set[way].check, mixed, memory_order_relaxed);
    }
}

struct rule rule_compute(const struct module *module, uintptr_t address)
{
    struct rule rule = {.kind = RULE_NONE};
    struct cfi_range range;
    struct cfi_row row;
    struct fde fde;

    /* Not cached: a library may be loaded where generated code was. */
    if (!module)
        return rule;

    rule.module = module->id;
    rule.flags = module->is_permanent ? 0 : RULE_UNLOADABLE;
    if (address >= program_layout.own_start && address < program_layout.own_end)
        rule.flags |= RULE_HIDDEN;

    if (address + 1 == program_layout.coroutine_return)
        rule.kind = RULE_ROOT;
    else if (eh_find_fde(&module->image.tables, address, &fde) &&
             cfi_find_row(&module->image.tables, &fde, address, &row, &range))
        condense(&row, fde.is_signal_frame, &rule);
    remember(address, rule);
    return rule;
}
