#include "commands/agent/state_folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "util/error.h"
#include "util/text.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

/* In any order. */
static uint32_t hash_of_profiles(const string_list *profiles)
{
    char *here = getcwd(NULL, 0);
    uint64_t sum = 0;

    for (size_t i = 0; i < profiles->count; i++) {
        const char *name = profiles->items[i];
        const char *path = *name == '/' || !here ? name : intern_format("%s/%s", here, name);

        sum += hash_add_bytes(0, path, strlen(path));
    }
    free(here);
    return (uint32_t)(sum >> 32);
}

const char *default_state_folder(const struct agent_options *options)
{
    const char *of_unit = variable("STATE_DIRECTORY"), *of_user = variable("XDG_STATE_HOME");

    if (options->keep_folder)
        return xasprintf("%s/.state", options->keep_folder);
    if (of_unit)
        return xstrdup(next_folder(&of_unit));
    if (!of_user && !variable("HOME"))
        die_usage("give --state=DIR, where the agent can remember what it has taken");
    return xasprintf("%s/symprof/agent-%08" PRIx32,
                     of_user ? of_user : intern_format("%s/.local/state", variable("HOME")),
                     hash_of_profiles(&options->profiles));
}
