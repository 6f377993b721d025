#include "analysis/runtime_blocks.h"

#include <string.h>

#include "analysis/sites.h"
#include "util/text.h"

#define STDIO "stdio buffers"
#define THREADS "thread-local storage"
#define LOADER "the dynamic loader's tables"
#define POOL "libstdc++'s emergency pool for exceptions"
#define LOCALES "locale and time zone data"
#define NAMES "name service tables"
#define EXIT "exit handlers"

/* Each is a part of a function's name, as glibc's have several aliases. */
static const struct {
    const char *name, *purpose;
} keepers[] = {
    {"_IO_file_doallocate", STDIO},
    {"_IO_wfile_doallocate", STDIO},
    {"_IO_doallocbuf", STDIO},
    {"ios_base::sync_with_stdio", STDIO},
    {"std::io::stdio::stdout", STDIO},
    {"std::io::stdio::stdin", STDIO},
    {"_dl_allocate_tls", THREADS},
    {"tls_get_addr", THREADS},
    {"pthread_setspecific", THREADS},
    {"_GLOBAL__sub_I_eh_alloc", POOL},
    {"setlocale", LOCALES},
    {"_nl_load_", LOCALES},
    {"__gconv_load_", LOCALES},
    {"bindtextdomain", LOCALES},
    {"tzset", LOCALES},
    {"__tz_convert", LOCALES},
    {"__tzfile_read", LOCALES},
    {"__cxa_atexit", EXIT},
    {"__cxa_thread_atexit", EXIT},
    {"__register_atfork", EXIT},
    {"__nss_", NAMES},
    {"getpwuid", NAMES},
    {"getpwnam", NAMES},
    {"getgrgid", NAMES},
    {"getgrnam", NAMES},
    {"std::rt::init", "the Rust runtime's main thread"},
};

static const struct frame *frame_at(const struct report *report, const struct report_sample *sample,
                                    size_t depth)
{
    return &report->frames.items[sample->frames[depth]];
}

static bool is_in_module(const struct report *report, const struct frame *frame, const char *start)
{
    uint32_t mapping = report->profile->locations.items[frame->location].mapping;

    return starts_with(base_name(module_path(report->profile, mapping)), start);
}

static bool is_in_loader(const struct report *report, const struct frame *frame)
{
    return is_in_module(report, frame, "ld-linux") || is_in_module(report, frame, "ld-2.");
}

/* In a stripped libstdc++, it is what a constructor of that library takes from malloc itself. */
static bool is_emergency_pool(const struct report *report, const struct report_sample *sample)
{
    size_t depth = 0;

    while (depth < sample->depth &&
           is_in_module(report, frame_at(report, sample, depth), "libstdc++"))
        depth++;
    return depth && depth < sample->depth && is_in_loader(report, frame_at(report, sample, depth));
}

const char *runtime_purpose(const struct report *report, const struct report_sample *sample,
                            size_t library_depth)
{
    /* A static libstdc++ without debug information passes for the user's code. */
    if (sample->depth && strstr(frame_at(report, sample, 0)->name, "_GLOBAL__sub_I_eh_alloc"))
        return POOL;
    for (size_t depth = 0; depth < library_depth; depth++)
        for (size_t i = 0; i < COUNT_OF(keepers); i++)
            if (strstr(frame_at(report, sample, depth)->name, keepers[i].name))
                return keepers[i].purpose;
    if (library_depth && is_in_loader(report, frame_at(report, sample, 0)))
        return LOADER;
    return is_emergency_pool(report, sample) ? POOL : NULL;
}
