#include "commands/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "input/gather.h"
#include "profile/facts.h"
#include "symbols/given_binary.h"
#include "symbols/symbolize.h"

bool load_profile(struct profile *profile, const struct input_options *input,
                  const struct symbol_options *symbols, struct error *error)
{
    string_list binaries = {0}, names = {0};
    bool ok;

    for (size_t i = 0; i < input->files.count; i++) {
        string_list *list = is_program_file(input->files.items[i]) ? &binaries : &names;

        ARRAY_PUSH(*list, input->files.items[i]);
    }
    if (names.count > 1 && !binaries.count && profile_is_absent(names.items[0]))
        ok = fail(error, "%s: %s. If it is the program, give its path or leave it out",
                  names.items[0], strerror(ENOENT));
    else if (names.count)
        ok = gather_profiles(profile, input, &names, error);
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
    }
    free((void *)binaries.items);
    free((void *)names.items);
    return ok;
}
