/* Three threads keep the dynamic loader busy: listing modules, reloading a library, taking
 * backtraces. Build: cc -O2 -pthread loader_lock.c -ldl Right profile: a third each under
 * list_modules, reload_library and take_backtraces. */
#include "harness/host.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

enum { SHARE_MS = 330 };

static int count_module(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info;
    (void)size;
    ++*(int *)count;
    return 0;
}

static NOINLINE void list_modules(void)
{
    long short_lists = 0;

    FOR_CPU_MS (SHARE_MS) {
        for (int i = 0; i < 1000; i++) {
            int count = 0;
            dl_iterate_phdr(count_module, &count);
            short_lists += count < 3;
        }
    }
    expect(short_lists == 0, "%ld module lists were too short", short_lists);
}

static NOINLINE void *reload_library(void *unused)
{
    FOR_CPU_MS (SHARE_MS) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        REQUIRE(library != NULL);
        REQUIRE(dlclose(library) == 0);
    }
    return unused;
}

static NOINLINE void *take_backtraces(void *unused)
{
    void *frames[32];
    int depth = backtrace(frames, COUNT(frames));
    long mismatches = 0;

    FOR_CPU_MS (SHARE_MS) {
        for (int i = 0; i < 100; i++)
            mismatches += backtrace(frames, COUNT(frames)) != depth;
    }
    expect(mismatches == 0, "%ld backtraces had a different depth", mismatches);
    return unused;
}

int main(void)
{
    pthread_t reloader = start_thread(reload_library, NULL);
    pthread_t tracer = start_thread(take_backtraces, NULL);

    list_modules();
    join_thread(reloader);
    join_thread(tracer);
    return verdict();
}
