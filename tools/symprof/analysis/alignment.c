/* An edit keeps the order of functions, and moves whole runs of them by the same number of lines.
 * So the best pairing is the one in order that has the most, and most alike, pairs, and needs the
 * fewest edits to explain them. Functions with a name of their own thereby fix their neighbours. */
#include "analysis/alignment.h"

#include <math.h>
#include <stdlib.h>

#include "util/key_table.h"

enum { MAX_PAIRS = 1 << 22 }; /* of functions that have the same name */

/* One edit costs less than a pair in the same column gains, so a lone function that has moved is
 * still found. */
#define FOR_A_PAIR 1.0
#define FOR_SAME_COLUMN 2.0
#define FOR_SAME_COST 2.0
#define FOR_AN_EDIT (-2.5)

/* The last pair of a pairing. */
struct step {
    uint32_t before, after, previous;
    double score;
};

/* The functions of one name in `after`. */
struct namesakes {
    uint32_t first, count;
};

struct aligner {
    const struct definition *before, *after;
    size_t after_count;
    ARRAY(struct step) steps; /* the first stands for the top of the file */
    uint32_t *best_steps;     /* a Fenwick tree, by where in `after` they end */
    struct key_table names;
    ARRAY(struct namesakes) of_name;
    uint32_t *next_namesake;
    struct key_table shifts;
    ARRAY(uint32_t) best_of_shift;
};

static double likeness(const struct definition *a, const struct definition *b)
{
    double most = fmax(a->cost, b->cost);

    return FOR_A_PAIR + (a->column == b->column ? FOR_SAME_COLUMN : 0) +
           (most > 0 ? FOR_SAME_COST * fmin(a->cost, b->cost) / most : 0);
}

static uint32_t *best_of_shift(struct aligner *aligner, uint64_t shift)
{
    uint32_t id = key_table_add(&aligner->shifts, &shift, sizeof(shift), NULL);

    if (id >= aligner->best_of_shift.count)
        ARRAY_PUSH(aligner->best_of_shift, shift ? NO_ID : 0);
    return &aligner->best_of_shift.items[id];
}

static uint64_t shift_of(const struct aligner *aligner, const struct step *step)
{
    return (uint64_t)aligner->after[step->after].line -
           (uint64_t)aligner->before[step->before].line;
}

static void keep_better(const struct aligner *aligner, uint32_t *best, uint32_t other)
{
    if (*best == NO_ID || aligner->steps.items[other].score > aligner->steps.items[*best].score)
        *best = other;
}

/* The best step that ends before this index of `after`. */
static uint32_t best_below(const struct aligner *aligner, size_t index)
{
    uint32_t best = 0;

    for (; index > 0; index &= index - 1)
        keep_better(aligner, &best, aligner->best_steps[index]);
    return best;
}

static struct namesakes *namesakes_of(struct aligner *aligner, const char *name)
{
    uint32_t id = key_table_add(&aligner->names, (const void *)&name, sizeof(name), NULL);

    if (id >= aligner->of_name.count)
        ARRAY_PUSH(aligner->of_name, (struct namesakes){NO_ID, 0});
    return &aligner->of_name.items[id];
}

static void add_step(struct aligner *aligner, uint32_t before, uint32_t after)
{
    const struct step *steps = aligner->steps.items;
    struct step step = {before, after, best_below(aligner, after), 0};
    uint64_t shift = shift_of(aligner, &step);
    uint32_t unedited = *best_of_shift(aligner, shift);

    /* On one line, as in a minified file, the best step of this shift may be out of order. */
    while (unedited != NO_ID && unedited && steps[unedited].after >= after)
        unedited = steps[unedited].previous;
    if (unedited != NO_ID && (unedited ? shift_of(aligner, &steps[unedited]) : 0) != shift)
        unedited = NO_ID;
    step.score = steps[step.previous].score + FOR_AN_EDIT;
    if (unedited != NO_ID && steps[unedited].score >= step.score) {
        step.previous = unedited;
        step.score = steps[unedited].score;
    }
    step.score += likeness(&aligner->before[before], &aligner->after[after]);
    ARRAY_PUSH(aligner->steps, step);
}

static void add_steps_of(struct aligner *aligner, uint32_t before)
{
    uint32_t first = (uint32_t)aligner->steps.count;

    for (uint32_t i = namesakes_of(aligner, aligner->before[before].name)->first; i != NO_ID;
         i = aligner->next_namesake[i])
        add_step(aligner, before, i);
    for (uint32_t i = first; i < aligner->steps.count; i++) {
        const struct step *step = &aligner->steps.items[i];

        keep_better(aligner, best_of_shift(aligner, shift_of(aligner, step)), i);
        for (size_t at = step->after + 1; at <= aligner->after_count; at += at & -at)
            keep_better(aligner, &aligner->best_steps[at], i);
    }
}

static int compare_positions(const struct definition *a, const struct definition *b)
{
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->column, b->column);
}

static void pair_unmoved(struct definition *before, size_t before_count,
                         const struct definition *after, size_t after_count)
{
    for (size_t i = 0, k = 0; i < before_count; i++) {
        while (k < after_count && compare_positions(&after[k], &before[i]) < 0)
            k++;
        if (k < after_count && compare_positions(&after[k], &before[i]) == 0 &&
            after[k].name == before[i].name)
            before[i].successor = &after[k++];
    }
}

/* Returns the number of pairs to consider. */
static uint64_t index_names(struct aligner *aligner, size_t before_count)
{
    uint64_t pairs = 0;

    for (uint32_t i = (uint32_t)aligner->after_count; i-- > 0;) {
        struct namesakes *namesakes = namesakes_of(aligner, aligner->after[i].name);

        aligner->next_namesake[i] = namesakes->first;
        *namesakes = (struct namesakes){i, namesakes->count + 1};
    }
    for (size_t i = 0; i < before_count; i++)
        pairs += namesakes_of(aligner, aligner->before[i].name)->count;
    return pairs;
}

void align_definitions(struct definition *before, size_t before_count,
                       const struct definition *after, size_t after_count)
{
    struct aligner aligner = {.before = before, .after = after, .after_count = after_count};

    if (!before_count || !after_count)
        return;
    aligner.best_steps = xcalloc(after_count + 1, sizeof(uint32_t));
    aligner.next_namesake = xcalloc(after_count, sizeof(uint32_t));
    ARRAY_PUSH(aligner.steps, (struct step){0});
    if (index_names(&aligner, before_count) > MAX_PAIRS)
        pair_unmoved(before, before_count, after, after_count);
    else
        for (uint32_t i = 0; i < before_count; i++)
            add_steps_of(&aligner, i);
    for (uint32_t i = best_below(&aligner, after_count); i; i = aligner.steps.items[i].previous)
        before[aligner.steps.items[i].before].successor = &after[aligner.steps.items[i].after];
    key_table_release(&aligner.shifts);
    key_table_release(&aligner.names);
    free(aligner.of_name.items);
    free(aligner.next_namesake);
    free(aligner.best_of_shift.items);
    free(aligner.best_steps);
    free(aligner.steps.items);
}
