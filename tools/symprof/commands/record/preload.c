#include "commands/record/preload.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/error.h"
#include "util/text.h"

static const char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);

    return resolved ? intern_owned(resolved) : NULL;
}

/* The way from bindir to libdir, which still holds after the prefix is moved. */
static const char *libdir_from_bindir(void)
{
    static const char from[] = SAMPLER_BINDIR "/", to[] = SAMPLER_LIBDIR "/";
    size_t shared = 0;

    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;

    const char *way = to + shared;
    for (size_t i = shared; from[i]; i++)
        if (from[i] == '/')
            way = intern_format("../%s", way);
    return way;
}

const char *find_library(const struct request *request)
{
    if (request->library) {
        const char *library = resolve(request->library);

        if (!library)
            die("%s: %s", request->library, strerror(errno));
        return library;
    }

    char *program = xstrdup(intern(resolve("/proc/self/exe")));
    const char *home = intern(dirname(program));
    const char *folders[] = {intern_format("%s/../../libsampler/.libs", home),
                             intern_format("%s/%s", home, libdir_from_bindir()), SAMPLER_LIBDIR};

    free(program);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *library = resolve(intern_format("%s/" SAMPLER_SONAME, folders[i]));

        if (library)
            return library;
    }
    die("cannot find " SAMPLER_SONAME " near %s or in %s; install it, or name it with --library",
        home, SAMPLER_LIBDIR);
}

bool fits_in_preload(const char *path)
{
    return !strpbrk(path, " :");
}

void warn_of_ignored_settings(void)
{
    static const char *const settings[][2] = {
        {"CPUPROFILESIGNAL", "the whole run is recorded, and that signal may end the command. For "
                             "windows, preload the library yourself"},
        {"WALLPROFILE", "one profile is written. For elapsed time, add --wall"},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = getenv(settings[i][0]);

        if (value && *value)
            complain("record ignores %s: %s", settings[i][0], settings[i][1]);
    }
}

void set_profiling_environment(const struct request *request, const char *library,
                               const char *raw_name)
{
    /* These would join an outer run, or change when, where or what the library writes. */
    static const char *const overridden[] = {
        "CPUPROFILE_RUN",        "CPUPROFILESIGNAL",    "CPUPROFILE_USE_PID",  "CPUPROFILE_FORMAT",
        "CPUPROFILE_FREQUENCY",  "CPUPROFILE_REALTIME", "CPUPROFILE_LIVE_DIR", "WALLPROFILE",
        "WALLPROFILE_FREQUENCY", "WALLPROFILE_RUN",
    };
    static const char *preloaded; /* the user's, before the first of several runs */

    if (!preloaded)
        preloaded = intern(getenv("LD_PRELOAD"));
    for (size_t i = 0; i < COUNT_OF(overridden); i++)
        unsetenv(overridden[i]);
    setenv("CPUPROFILE", raw_name, 1);
    if (request->frequency)
        setenv("CPUPROFILE_FREQUENCY", intern_format("%ld", request->frequency), 1);
    if (request->wall)
        setenv("CPUPROFILE_REALTIME", "1", 1);
    /* Ours goes last, since sanitizers' runtimes insist on being first. */
    if (library)
        setenv("LD_PRELOAD", *preloaded ? intern_format("%s:%s", preloaded, library) : library, 1);
}
