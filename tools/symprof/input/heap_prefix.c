#include "input/heap_prefix.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file.h"
#include "input/gather.h"
#include "input/kept.h"
#include "input/recording.h"
#include "util/text.h"

static const char *heap_name(const char *prefix)
{
    return intern_format("%s" HEAP_SUFFIX, prefix);
}

const char *find_heap_profile(const char *prefix)
{
    return profile_is_absent(heap_name(prefix)) ? NULL : heap_name(prefix);
}

/* A prefix may well be the name of a folder or a log. */
static bool is_something_else(const char *name)
{
    struct stat status;
    struct profile file = {0};
    struct error error;
    string_list paths = {0};
    bool is_recording = list_recording(name, &paths);

    free((void *)paths.items);
    if (is_recording || is_kept_folder(name) || stat(name, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode);

    bool is_profile = read_profile(&file, name, &error);
    profile_release(&file);
    if (!is_profile)
        complain("reading %s in place of %s", heap_name(name), error.text);
    return !is_profile;
}

const char *resolve_heap_prefix(const char *name)
{
    const char *heap = heap_name(name);

    if (profile_is_absent(name))
        return find_heap_profile(name) ? heap : name;
    /* No folder is listed here, since a command may name thousands of profiles. */
    return (access(heap, F_OK) == 0 || access(live_name(heap), F_OK) == 0) &&
                   is_something_else(name)
               ? heap
               : name;
}
