/* Keeps gperftools idle in a program that is linked to it, so that only we profile.
 *
 * Our functions already take the place of its API. But its constructor runs before ours, and would
 * open the file, alter CPUPROFILE and arm a timer. Its own functions cannot be wrapped where it is
 * linked with -Bsymbolic-functions, as on Ubuntu, so we hide the variables from it, and it alone.
 */
#include "base/environment.h"
#include "base/next.h"
#include "control/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

DECLARE_NEXT(getenv);

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_in_gperftools(const void *code, const char *library)
{
    Dl_info module;

    if (!dladdr(code, &module) || !module.dli_fname)
        return false;

    const char *slash = strrchr(module.dli_fname, '/');
    const char *file = slash ? slash + 1 : module.dli_fname;
    return starts_with(file, library) || starts_with(file, "libtcmalloc_and_profiler.so");
}

EXPORT char *getenv(const char *name)
{
    const void *caller = __builtin_return_address(0);

    if ((starts_with(name, "CPUPROFILE") && is_in_gperftools(caller, "libprofiler.so")) ||
        (library_has_heap() && starts_with(name, "HEAPPROFILE") &&
         is_in_gperftools(caller, "libtcmalloc")))
        return NULL;
    return HAS_FOUND_NEXT(getenv) ? NEXT(getenv)(name) : environment_value(name);
}
