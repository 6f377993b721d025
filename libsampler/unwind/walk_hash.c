#include "unwind/walk_hash.h"

enum { WORD = sizeof(uintptr_t), CHECKS_PER_STEP = 4 };

/* Of the last walk's frames, how many still lead to the root as they did. */
static ALWAYS_INLINE unsigned count_unchanged(const struct walked_stack *last, uintptr_t sp)
{
    unsigned count = last->count > 0;

    for (; count < last->count; count++) {
        const struct walked_frame *frame = &last->frames[count];

        if (frame->site.sp < sp || (*frame->return_address.address != frame->return_address.value) |
                                       (*frame->saved_fp.address != frame->saved_fp.value))
            break;
    }
    return count;
}

static ALWAYS_INLINE bool is_same_frame(const struct walked_frame *known, struct call_site site)
{
    return known->site.sp == site.sp && known->site.pc == site.pc &&
           (!known->needs_fp || known->site.fp == site.fp);
}

/* A sum, so that it can be taken from either end. The SP gives each frame its place. */
static ALWAYS_INLINE uint64_t hash_of(struct call_site site, struct rule rule)
{
    uint64_t mixed = hash_add(site.sp, frame_at(site.pc, rule.module, false));

    return hash_add(0, mixed ^ mixed >> 29);
}

/* Moves `*site` to its caller, and notes what was read. Returns false if that leaves the stack. */
static ALWAYS_INLINE bool step(struct call_site *site, struct rule rule, uintptr_t high,
                               struct walked_frame *frame)
{
    uintptr_t sp = site->sp;
    uintptr_t cfa = (rule.kind == RULE_FROM_FP ? site->fp : sp) + (uintptr_t)rule.cfa_words * WORD;
    const uintptr_t *ra_slot = (const uintptr_t *)cfa + rule.ra_words;
    const uintptr_t *fp_slot = rule.fp_words ? (const uintptr_t *)cfa + rule.fp_words : ra_slot;

    if (!rule.ra_words || cfa <= sp || cfa % WORD != 0 || (uintptr_t)ra_slot - sp >= high - sp ||
        (uintptr_t)fp_slot - sp >= high - sp)
        return false;
    frame->return_address = (struct stack_word){ra_slot, *ra_slot};
    frame->saved_fp = (struct stack_word){fp_slot, *fp_slot};
    *site =
        (struct call_site){arch_code_address(*ra_slot), cfa, rule.fp_words ? *fp_slot : site->fp};
    return cfa < high;
}

/* The new frames lie at the end of the array, the innermost last. They join the first `known`. Each
 * word is copied alone, since a wider load would wait for the stores that have just made it. */
static ALWAYS_INLINE void keep_new_frames(struct walked_stack *last, unsigned known, unsigned first)
{
    uint64_t hash = known > 0 ? last->frames[known - 1].hash : 0;
    bool needs_fp = known > 0 && last->frames[known - 1].needs_fp;

    for (; first < WALKED_FRAMES && !last->frames[first].may_be_unloaded; first++, known++) {
        const volatile struct walked_frame *from = &last->frames[first];
        const volatile struct stack_word *fp = needs_fp ? &from->saved_fp : &from->return_address;
        struct walked_frame *to = &last->frames[known];

        needs_fp = from->needs_fp || (needs_fp && fp->address == from->return_address.address);
        to->saved_fp = (struct stack_word){fp->address, fp->value};
        to->return_address =
            (struct stack_word){from->return_address.address, from->return_address.value};
        to->site = (struct call_site){from->site.pc, from->site.sp, from->site.fp};
        to->hash = hash += from->hash;
        to->needs_fp = needs_fp;
    }
    last->count = known;
}

static ALWAYS_INLINE uint64_t walk(struct code_map code, uintptr_t high, struct walked_stack *last,
                                   struct call_site site, uint32_t *steps)
{
    unsigned known = count_unchanged(last, site.sp), first_new = WALKED_FRAMES;
    unsigned checked_module = LIVE_NO_MODULE;
    struct walked_frame unkept;
    bool is_kept = true;
    uint64_t hash = 0;

    *steps = known / CHECKS_PER_STEP;
    for (last->count = 0;; ++*steps) {
        struct rule rule;

        while (known > 0 && last->frames[known - 1].site.sp < site.sp)
            known--;
        if (known > 0 && is_same_frame(&last->frames[known - 1], site)) {
            hash += last->frames[known - 1].hash;
            break;
        }
        if (!rule_find_recent(code.rules, site.pc - 1, &rule) ||
            ((rule.flags & RULE_UNLOADABLE) && rule.module != checked_module))
            rule = rule_recall(code, site.pc - 1, &checked_module);

        /* When the array is full, the inner frames so far are given up. */
        if (first_new == known)
            first_new = WALKED_FRAMES;
        is_kept = first_new > known;

        struct walked_frame *frame = is_kept ? &last->frames[--first_new] : &unkept;
        uint64_t own_hash = hash_of(site, rule);
        frame->site = (struct call_site){site.pc, site.sp, site.fp};
        frame->hash = own_hash;
        frame->needs_fp = rule.kind == RULE_FROM_FP;
        frame->may_be_unloaded = (rule.flags & RULE_UNLOADABLE) != 0;
        hash += own_hash;
        if (rule.kind == RULE_ROOT || rule.kind == RULE_COROUTINE) {
            known = 0;
            break;
        }
        if (rule.kind > RULE_FROM_FP || !step(&site, rule, high, frame))
            return 0;
    }
    keep_new_frames(last, known, first_new);
    return hash | 1;
}

uint64_t walk_to_hash(struct code_map code, const struct stack_extent *stack,
                      struct walked_stack *last, const struct call_site *site, uint32_t *steps)
{
    *steps = 0;
    if (site->sp < stack->low || site->sp >= stack->high || last->is_in_use)
        return 0;
    last->is_in_use = true;
    atomic_signal_fence(memory_order_seq_cst);

    uint64_t hash = walk(code, stack->high, last, *site, steps);
    atomic_signal_fence(memory_order_seq_cst);
    last->is_in_use = false;
    return hash;
}
