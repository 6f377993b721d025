#include "analysis/allocator_frames.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/heap_sampling.h"
#include "analysis/measure.h"
#include "util/text.h"

/* An entry goes with all that it called, whatever those are named. A frame that is only known to be
 * the allocator's goes if it is at the leaf end: it may also be one that starts a thread. */
enum role { ORDINARY, INNER, ENTRY };

#define ANY_OF(text, list, test) any_of(text, list, COUNT_OF(list), test)

static bool equals(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

static bool any_of(const char *text, const char *const *list, size_t count,
                   bool (*test)(const char *, const char *))
{
    for (size_t i = 0; i < count; i++)
        if (test(text, list[i]))
            return true;
    return false;
}

/* Whole names only, since programs use prefixes such as "mi_" too. */
static bool is_c_entry(const char *name)
{
    static const char *const prefixes[] = {"",    "__libc_", "__GI___libc_", "__",     "tc_",
                                           "mi_", "je_",     "_rjem_",       "__wrap_"};
    static const char *const entries[] = {
        "malloc",   "calloc", "realloc", "reallocarray", "posix_memalign", "aligned_alloc",
        "memalign", "valloc", "pvalloc", "mallocx",      "rallocx",        "xallocx",
        "mmap",     "mmap64", "mremap",  "sbrk"};
    static const char *const others[] = {"tc_new",
                                         "tc_newarray",
                                         "tc_new_nothrow",
                                         "tc_newarray_nothrow",
                                         "tc_new_aligned",
                                         "tc_newarray_aligned",
                                         "mi_new",
                                         "mi_new_nothrow",
                                         "mi_new_aligned",
                                         "mi_zalloc",
                                         "mi_malloc_aligned",
                                         "mi_zalloc_aligned",
                                         "mi_realloc_aligned",
                                         "mi_heap_malloc",
                                         "malloc_default",
                                         "je_malloc_default",
                                         "runtime.mallocgc"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]) && ANY_OF(name + strlen(prefixes[i]), entries, equals))
            return true;
    return ANY_OF(name, others, equals);
}

static enum role role_of_function(const struct function *function)
{
    static const char *const entries[] = {"operator new",   "__rust_alloc",
                                          "__rust_realloc", "__rdl_alloc",
                                          "__rdl_realloc",  "__rg_alloc",
                                          "__rg_realloc",   "__rustc::__r",
                                          "alloc::alloc::", "<alloc::alloc::Global as "};
    static const char *const inner[] = {"tcmalloc::",         "MallocHook::",           "je_prof_",
                                        "_rjem_je_",          "prof_backtrace",         "_mi_",
                                        "HeapProfileTable::", "<std::alloc::System as "};
    /* The compiler's copies of a function end in such as ".part.0". */
    const char *name = function->name;
    const char *stem =
        starts_with(name, "runtime.") ? name : intern_bytes(name, strcspn(name, ".@ "));

    if (strstr(name, "alloc_error") || strstr(name, "__rust_begin") || strstr(name, "panic"))
        return ORDINARY;
    if (is_c_entry(stem) || ANY_OF(name, entries, starts_with))
        return ENTRY;
    return ANY_OF(name, inner, starts_with) ? INNER : ORDINARY;
}

static bool is_in_allocator(const struct profile *profile, const struct location *location)
{
    static const char *const modules[] = {"libjemalloc", "libtcmalloc", "libmimalloc",
                                          "libsampler_heap"};

    return location->mapping != NO_ID &&
           ANY_OF(base_name(profile->mappings.items[location->mapping].path), modules, starts_with);
}

/* The first frame that stays: a line of one of the stack's locations. */
struct cut {
    size_t depth, line;
};

static struct cut find_cut(const struct profile *profile, const uint8_t *roles,
                           const uint32_t *stack, size_t depth)
{
    struct cut cut = {0};
    bool at_leaf_end = true;

    for (size_t i = 0; i < depth; i++) {
        const struct location *location = &profile->locations.items[stack[i]];
        const struct line *lines = location_lines(profile, location);

        for (size_t k = 0; k < location->line_count || !k; k++) {
            enum role role = lines ? roles[lines[k].function] : ORDINARY;
            struct cut next =
                k + 1 < location->line_count ? (struct cut){i, k + 1} : (struct cut){i + 1, 0};

            at_leaf_end = role == ENTRY ||
                          (at_leaf_end && (role == INNER || is_in_allocator(profile, location)));
            /* A stack that is all allocator keeps its outermost frame. */
            if (at_leaf_end)
                cut = next.depth < depth ? next : (struct cut){i, k};
        }
    }
    return cut;
}

static uint32_t without_inner_lines(struct profile *profile, uint32_t id, size_t dropped)
{
    struct location location = profile->locations.items[id];
    size_t count = location.line_count - dropped;
    struct line *lines = xcalloc(count, sizeof(*lines));

    memcpy(lines, location_lines(profile, &location) + dropped, count * sizeof(*lines));
    id = profile_add_location(profile, location.mapping, location.address, lines, count);
    free(lines);
    return id;
}

static uint32_t cut_stack(struct profile *profile, const uint8_t *roles, uint32_t id)
{
    size_t depth;
    const uint32_t *stack = profile_stack(profile, id, &depth);
    struct cut cut = find_cut(profile, roles, stack, depth);

    if (!cut.depth && !cut.line)
        return id;

    uint32_t *kept = xcalloc(depth - cut.depth, sizeof(*kept));

    memcpy(kept, stack + cut.depth, (depth - cut.depth) * sizeof(*kept));
    if (cut.line)
        kept[0] = without_inner_lines(profile, kept[0], cut.line);
    id = profile_add_stack(profile, kept, depth - cut.depth);
    free(kept);
    return id;
}

void drop_allocator_frames(struct profile *profile)
{
    bool has_heap = false, has_cut = false;

    for (size_t i = 0; i < profile->types.count; i++)
        has_heap |= measure_of(profile->types.items[i]).heap != NOT_HEAP;
    if (!has_heap)
        return;

    uint8_t *roles = xcalloc(profile->functions.count, sizeof(*roles));
    uint32_t *new_ids = xcalloc(key_table_count(&profile->stacks), sizeof(*new_ids)); /* plus one */

    for (size_t i = 0; i < profile->functions.count; i++)
        roles[i] = (uint8_t)role_of_function(&profile->functions.items[i]);
    for (size_t i = 0; i < profile->samples.count; i++) {
        uint32_t *stack = &profile->samples.items[i].stack;

        if (!is_heap_sample(profile, i))
            continue;
        if (!new_ids[*stack])
            new_ids[*stack] = cut_stack(profile, roles, *stack) + 1;
        has_cut |= new_ids[*stack] - 1 != *stack;
        *stack = new_ids[*stack] - 1;
    }
    /* This also sums the samples that have become equal. */
    if (has_cut)
        profile_remove_empty_samples(profile);
    free(new_ids);
    free(roles);
}
