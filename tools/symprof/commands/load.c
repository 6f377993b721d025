#include "commands/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/allocator_frames.h"
#include "analysis/wait_refinement.h"
#include "input/gather.h"
#include "input/heap_prefix.h"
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

bool load_profile(struct profile *profile, const struct input_options *input,
                  const struct symbol_options *symbols, struct error *error)
{
    struct input_options resolved = *input;
    string_list binaries = {0}, names = {0};
    bool ok;

    resolved.bases = resolve_prefixes(&input->bases);
    resolved.diff_bases = resolve_prefixes(&input->diff_bases);
    sort_files(&input->files, &binaries, &names);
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
        int64_t elapsed = profile_elapsed_ns(profile, false);

        if (elapsed)
            profile->duration_ns = elapsed;
        for (size_t i = 0; i < binaries.count; i++)
            assign_binary(profile, binaries.items[i]);
        symbolize(profile, symbols);
        drop_allocator_frames(profile);
        refine_waits(profile);
        ok = !is_narrowed(input) ||
             narrow_profile(profile, &input->range, &input->base_range, error);
    }
    free((void *)resolved.bases.items);
    free((void *)resolved.diff_bases.items);
    free((void *)binaries.items);
    free((void *)names.items);
    return ok;
}
