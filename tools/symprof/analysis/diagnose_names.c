#include "analysis/diagnose_names.h"

#include <stdlib.h>

#include "analysis/figures.h"
#include "analysis/notes.h"
#include "analysis/rust_crates.h"
#include "profile/sharers.h"
#include "symbols/short_names.h"
#include "util/printable.h"

enum { MAX_SHARED_NOTES = 3, MAX_LISTED = 6, MAX_RENUMBERED = 3, LONGEST_LISTED = 120 };

/* Below these shares of the total, a finding is not worth the reader's attention. */
#define LEAST_SHARED 0.01
#define LEAST_HIDDEN 0.1

static bool is_bare_rust(const struct function *function)
{
    return !function->start_line && rust_crate_of(function) && !ends_with(function->file, ".rs");
}

static bool is_v8_interpreter(const struct function *function)
{
    return strcmp(function->name, "Builtins_InterpreterEntryTrampoline") == 0;
}

/* Kinds of frame that stand in for functions which the report cannot show. */
static const struct hiding_kind {
    bool (*applies)(const struct function *function);
    const char *explanation;
} hiding_kinds[] = {
    {is_bare_rust, "Rust code without debug information, so inlined functions count as their "
                   "callers and there are no lines. Set debug = true under [profile.release] in "
                   "Cargo.toml, or give rustc -g."},
    {is_v8_interpreter,
     "JavaScript functions that were being interpreted. These all show as "
     "Builtins_InterpreterEntryTrampoline, so a function's row lacks its cost before it was "
     "compiled. Run node with --interpreted-frames-native-stack."},
};

struct tally {
    const struct profile *profile;
    uint8_t *kinds; /* for each function, a bit for each of hiding_kinds */
    uint8_t all_kinds;
    int64_t hidden[COUNT_OF(hiding_kinds)];
    struct key_table index;
    ARRAY(struct shared_time {
        const char *sharers;
        int64_t value;
    })
    shared;
};

/* The function that is no inlined one, or NO_ID. */
static uint32_t physical_function(const struct profile *profile, uint32_t id)
{
    const struct location *location = &profile->locations.items[id];
    const struct line *lines = location_lines(profile, location);

    return lines && location->mapping != NO_ID ? lines[location->line_count - 1].function : NO_ID;
}

static void add_stack(struct tally *tally, const uint32_t *stack, size_t depth, int64_t value)
{
    const struct profile *profile = tally->profile;
    uint8_t kinds = 0;

    for (size_t i = 0; i < depth && kinds != tally->all_kinds; i++) {
        uint32_t function = physical_function(profile, stack[i]);

        kinds |= function == NO_ID ? 0 : tally->kinds[function];
    }
    for (size_t kind = 0; kind < COUNT_OF(hiding_kinds); kind++)
        tally->hidden[kind] += kinds >> kind & 1 ? value : 0;

    uint32_t leaf = depth ? physical_function(profile, stack[0]) : NO_ID;
    const char *sharers = leaf == NO_ID ? NULL : profile->functions.items[leaf].sharers;

    if (!sharers)
        return;

    uint32_t id = key_table_add(&tally->index, &sharers, sizeof(sharers), NULL);
    if (id >= tally->shared.count)
        ARRAY_PUSH(tally->shared, (struct shared_time){sharers, 0});
    tally->shared.items[id].value += value;
}

static void note_shared_code(struct report *report, const struct totals *totals,
                             struct shared_time shared)
{
    const char *list = "", *last = NULL;
    size_t count = 0, listed = 0, unlisted = 0;

    for (const char *name; (name = next_sharer(&shared.sharers)); count++, last = name) {
        if (name != last && listed++ < MAX_LISTED)
            list = intern_format(
                "%s%s%s", list, count ? ", " : "",
                printable_within(strlen(name) > LONGEST_LISTED ? short_name(name) : name,
                                 LONGEST_LISTED));
        else
            unlisted++;
    }
    add_note(report, totals,
             "%s is in code that %zu functions share, since they were identical and "
             "were folded into one: %s%s. Any of them may have run, and the source lines are those "
             "of just one; see the callers. To keep them apart, link without --icf, and compile "
             "with -fno-ipa-icf (gcc) or -Z merge-functions=disabled (rustc).",
             describe_share(report, shared.value, totals->value), count, list,
             unlisted ? intern_format(" and %zu more", unlisted) : "");
}

static int costliest_first(const void *left, const void *right, void *unused)
{
    const struct shared_time *a = left, *b = right;

    (void)unused;
    return a->value != b->value ? COMPARE(b->value, a->value) : strcmp(a->sharers, b->sharers);
}

void diagnose_names(struct report *report, const struct totals *totals)
{
    const struct profile *profile = report->profile;
    struct tally tally = {profile, .kinds = xcalloc(profile->functions.count, 1)};
    bool any = false;

    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];

        for (size_t kind = 0; kind < COUNT_OF(hiding_kinds); kind++)
            tally.kinds[i] |= hiding_kinds[kind].applies(function) << kind;
        any |= tally.kinds[i] || function->sharers;
        tally.all_kinds |= tally.kinds[i];
    }
    for (size_t i = 0; any && i < profile->samples.count; i++) {
        size_t depth;
        const uint32_t *stack = profile_stack(profile, profile->samples.items[i].stack, &depth);

        if (profile->samples.items[i].is_base == totals->of_base)
            add_stack(&tally, stack, depth, llabs(sample_values(profile, i)[report->type_index]));
    }

    ARRAY_SORT(tally.shared, costliest_first, NULL);
    for (size_t i = 0; i < tally.shared.count && i < MAX_SHARED_NOTES; i++)
        if ((double)tally.shared.items[i].value > LEAST_SHARED * (double)totals->value)
            note_shared_code(report, totals, tally.shared.items[i]);
    for (size_t kind = 0; kind < COUNT_OF(hiding_kinds); kind++)
        if ((double)tally.hidden[kind] > LEAST_HIDDEN * (double)totals->value)
            add_note(report, totals, "%s is in or under %s",
                     describe_share(report, tally.hidden[kind], totals->value),
                     hiding_kinds[kind].explanation);
    key_table_release(&tally.index);
    free(tally.shared.items);
    free(tally.kinds);
}

void note_renumbering(struct report *report, const struct totals *totals,
                      const string_list *changes)
{
    const char *list = "";

    for (size_t i = 0; i < changes->count && i < MAX_RENUMBERED; i++)
        list = intern_format("%s%s%s", list, i ? "; " : "",
                             printable_within(changes->items[i], 2 * (size_t)LONGEST_LISTED));
    if (changes->count > MAX_RENUMBERED)
        list = intern_format("%s; and %zu more", list, changes->count - MAX_RENUMBERED);
    if (changes->count)
        add_note(report, totals,
                 "Going by their lines and costs, an edit has renumbered closures, and the base's "
                 "are shown under their new numbers: %s.",
                 list);
}
