#include "commands/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/allocator_frames.h"
#include "analysis/wait_refinement.h"
#include "input/gather.h"
#include "input/heap_prefix.h"
#include "input/kept.h"
#include "profile/facts.h"
#include "profile/narrowing.h"
#include "symbols/given_binary.h"
#include "symbols/symbolize.h"

/* The caller frees `items`. */
static string_list resolve_prefixes(const string_list *names)
{
    string_list resolved = {0};

    for (size_t i = 0; i < names->count; i++)
        ARRAY_PUSH(resolved, resolve_heap_prefix(names->items[i]));
    return resolved;
}

/* With HEAPPROFILE=app, "app" may be both the program and the prefix. */
static void sort_files(const string_list *files, string_list *binaries, string_list *names)
{
    for (size_t i = 0; i < files->count; i++) {
        if (is_program_file(files->items[i]))
            ARRAY_PUSH(*binaries, files->items[i]);
        else
            ARRAY_PUSH(*names, resolve_heap_prefix(files->items[i]));
    }

    const char *heap = !names->count && binaries->count
                           ? find_heap_profile(binaries->items[binaries->count - 1])
                           : NULL;
    if (heap) {
        ARRAY_PUSH(*names, heap);
        binaries->count--;
    }
}

/* Two ranges of kept rounds are two sums of files, so the folders are read again as the base. */
static void repeat_kept_as_base(struct input_options *input, const string_list *names)
{
    if (input->bases.count || input->diff_bases.count || !is_given(&input->base_range) ||
        !are_kept_folders(names))
        return;
    for (size_t i = 0; i < names->count; i++)
        ARRAY_PUSH(input->diff_bases, names->items[i]);
}

/* Kept rounds were chosen by their range, and a file that they are compared with has no such times.
 */
static bool narrow_others(struct profile *profile, const struct input_options *input, bool is_kept,
                          struct error *error)
{
    const struct time_range none = {0}, all = {.from = {MOMENT_AFTER_START, 0, "0"}};
    bool is_base_kept = are_kept_folders(input->bases.count ? &input->bases : &input->diff_bases);
    const struct time_range *range = is_kept ? &none : &input->range;

    if (!is_given(range) && (is_base_kept || !is_given(&input->base_range)))
        return true;
    return narrow_profile(profile, range, is_base_kept ? &all : &input->base_range, error);
}

void name_profile(struct profile *profile, const struct symbol_options *symbols)
{
    symbolize(profile, symbols);
    drop_allocator_frames(profile);
    refine_waits(profile);
}

bool load_profile(struct profile *profile, const struct input_options *input,
                  const struct symbol_options *symbols, struct error *error)
{
    struct input_options resolved = *input;
    string_list binaries = {0}, names = {0};
    bool ok;

    resolved.bases = resolve_prefixes(&input->bases);
    resolved.diff_bases = resolve_prefixes(&input->diff_bases);
    sort_files(&input->files, &binaries, &names);
    repeat_kept_as_base(&resolved, &names);
    if (names.count > 1 && !binaries.count && profile_is_absent(names.items[0]))
        ok = fail(error, "%s: %s. If it is the program, give its path or leave it out",
                  names.items[0], strerror(ENOENT));
    else if (names.count)
        ok = gather_profiles(profile, &resolved, &names, error);
    else
        ok = fail(error,
                  "%s: this is a program or library, not a profile; name the profile after it",
                  binaries.count ? binaries.items[binaries.count - 1] : "");

    if (ok) {
        bool is_kept = are_kept_folders(&names);
        int64_t elapsed = profile_elapsed_ns(profile, false);

        if (elapsed && !is_kept)
            profile->duration_ns = elapsed;
        for (size_t i = 0; i < binaries.count; i++)
            assign_binary(profile, binaries.items[i]);
        name_profile(profile, symbols);
        ok = narrow_others(profile, &resolved, is_kept, error);
    }
    free((void *)resolved.bases.items);
    free((void *)resolved.diff_bases.items);
    free((void *)binaries.items);
    free((void *)names.items);
    return ok;
}
