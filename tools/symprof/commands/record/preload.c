#include "commands/record/preload.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "input/recording.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/text.h"

#define SEPARATORS " :"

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

const char *library_soname(const struct request *request)
{
    return request->heap ? "libsampler_heap.so.1" : "libsampler.so.1";
}

const char *find_library(const struct request *request)
{
    if (request->library) {
        const char *library = resolve(request->library);

        if (!library)
            die("%s: %s", request->library, strerror(errno));
        return library;
    }

    const char *soname = library_soname(request);
    char *program = xstrdup(intern(resolve("/proc/self/exe")));
    const char *home = intern(dirname(program));
    const char *folders[] = {intern_format("%s/../../libsampler/.libs", home),
                             intern_format("%s/%s", home, libdir_from_bindir()), SAMPLER_LIBDIR};

    free(program);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *library = resolve(intern_format("%s/%s", folders[i], soname));

        if (library)
            return library;
    }
    die("cannot find %s near %s or in %s; install it, or name it with --library", soname, home,
        SAMPLER_LIBDIR);
}

bool fits_in_preload(const char *path)
{
    return !strpbrk(path, SEPARATORS);
}

static void warn_if_set(const char *setting, const char *reason)
{
    const char *value = getenv(setting);

    if (value && *value)
        complain("record ignores %s: %s", setting, reason);
}

void warn_of_ignored_settings(const struct request *request)
{
    warn_if_set("CPUPROFILESIGNAL", "the whole run is recorded, and that signal may end the "
                                    "command. For windows, preload the library yourself");
    warn_if_set("WALLPROFILE", "one profile is written. For elapsed time, add --wall");
    if (request->heap)
        warn_if_set("HEAPPROFILESIGNAL", "no dumps are written, and that signal may end the "
                                         "command. For dumps, preload the library yourself");
}

static const char *joined(const char *first, const char *second)
{
    return intern_format("%s%s%s", first, *first && *second ? ":" : "", second);
}

/* Sanitizers' runtimes insist on being first, but the heap library must come before any other
 * allocator to see its calls. It has all of libsampler in it, so it replaces any other copy. */
static const char *with_heap_library(const char *preloaded, const char *library)
{
    const char *before = "", *after = "";

    for (size_t length; *(preloaded += strspn(preloaded, SEPARATORS)); preloaded += length) {
        length = strcspn(preloaded, SEPARATORS);

        const char *path = intern_bytes(preloaded, length), *name = base_name(path);
        if (starts_with(name, "libasan.") || starts_with(name, "libclang_rt."))
            before = joined(before, path);
        else if (!starts_with(name, "libsampler.so") && !starts_with(name, "libsampler_heap.so"))
            after = joined(after, path);
    }
    return joined(joined(before, library), after);
}

static void ask_for_heap_profile(const struct request *request, const char *raw_folder)
{
    unsetenv("HEAPPROFILE_RUN");
    unsetenv("HEAPPROFILE_USE_PID");
    unsetenv("HEAPPROFILESIGNAL");
    setenv("HEAPPROFILE", intern_format("%s/" RAW_HEAP_PREFIX, raw_folder), 1);
    setenv("HEAP_PROFILE_DUMPS", "0", 1);
    if (request->heap_interval)
        setenv("HEAP_PROFILE_SAMPLE_BYTES", intern_format("%ld", request->heap_interval), 1);
    if (request->heap_mappings)
        setenv("HEAP_PROFILE_MMAP", "1", 1);
}

void set_profiling_environment(const struct request *request, const char *library,
                               const char *raw_folder)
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
    setenv("CPUPROFILE", intern_format("%s/" RAW_PROFILE_NAME, raw_folder), 1);
    if (request->frequency)
        setenv("CPUPROFILE_FREQUENCY", intern_format("%ld", request->frequency), 1);
    if (request->wall)
        setenv("CPUPROFILE_REALTIME", "1", 1);
    setenv("CPUPROFILE_TIMELINE", request->no_timeline ? "0" : "1", 1);
    if (request->timeline_events)
        setenv("CPUPROFILE_TIMELINE_EVENTS", intern_format("%ld", request->timeline_events), 1);
    if (request->heap)
        ask_for_heap_profile(request, raw_folder);
    /* libsampler itself goes last, and so after any sanitizer. */
    if (library)
        setenv("LD_PRELOAD",
               request->heap ? with_heap_library(preloaded, library) : joined(preloaded, library),
               1);
}
