/* Allocates through each entry point: in the main thread, in another, and in a forked child. As C++
 * it uses the operators too. harness/heap_runs.py has the right figures. */
#include "harness/host.h"

#include <malloc.h>

#ifdef __cplusplus
#include <new>
#include <vector>
extern "C" {
#endif

#ifdef WITH_LABEL
#include <sampler.h>
#endif

enum { BLOCKS = 3, ALIGNMENT = 64 };

static void *volatile kept[256];
static size_t kept_count;
static volatile size_t too_large = SIZE_MAX / 4 * 3;

/* Makes three blocks, and frees the first. */
#define ENTRY(name, allocate, release)                     \
    static NOINLINE void by_##name(void)                   \
    {                                                      \
        for (int i = 0; i < BLOCKS; i++) {                 \
            void *block = NULL;                            \
                                                           \
            errno = EDOM;                                  \
            kept[kept_count++] = block = (allocate);       \
            REQUIRE(block != NULL);                        \
            if (i == 0)                                    \
                (release);                                 \
            expect(errno == EDOM, #name " changed errno"); \
        }                                                  \
    }

static NOINLINE void *to_resize(void)
{
    void *block = malloc(10);

    KEEP_FRAME();
    return block;
}

ENTRY(malloc, malloc(100), free(block))
ENTRY(calloc, calloc(20, 10), free(block))
ENTRY(realloc, realloc(to_resize(), 300), free(block))
ENTRY(reallocarray, reallocarray(to_resize(), 40, 10), free(block))
ENTRY(posix_memalign, posix_memalign(&block, ALIGNMENT, 500) ? NULL : block, free(block))
ENTRY(aligned_alloc, aligned_alloc(ALIGNMENT, 640), free(block))
ENTRY(memalign, memalign(ALIGNMENT, 700), free(block))
ENTRY(valloc, valloc(800), free(block))
ENTRY(strdup, strdup("eight..."), free(block))
#ifdef WITH_PVALLOC
ENTRY(pvalloc, pvalloc(900), free(block))
#endif
#ifdef __cplusplus
ENTRY(new, operator new(1000), operator delete(block))
ENTRY(new_array, operator new[](1100, std::nothrow), operator delete[](block))
ENTRY(new_aligned, operator new(1280, std::align_val_t(ALIGNMENT)),
                   operator delete(block, std::align_val_t(ALIGNMENT)))
#endif

static NOINLINE void in_vain(void)
{
    kept[kept_count] = malloc(too_large);
    expect(!kept[kept_count] && errno == ENOMEM, "malloc did not fail as it should");
#ifdef __cplusplus
    std::set_new_handler([] { std::set_new_handler(nullptr); });
    try {
        std::vector<char> bytes(too_large / 2);

        kept[kept_count] = bytes.data();
        expect(0, "new did not throw");
    } catch (const std::bad_alloc &error) {
        expect(strcmp(error.what(), "std::bad_alloc") == 0, "new threw %s", error.what());
        expect(!std::get_new_handler(), "the new handler was not run");
    }
#endif
}

static NOINLINE void use_entries(void)
{
    in_vain();
    by_malloc();
    by_calloc();
    by_realloc();
    by_reallocarray();
    by_posix_memalign();
    by_aligned_alloc();
    by_memalign();
    by_valloc();
    by_strdup();
#ifdef WITH_PVALLOC
    by_pvalloc();
#endif
#ifdef __cplusplus
    by_new();
    by_new_array();
    by_new_aligned();
#endif
    KEEP_FRAME();
}

static NOINLINE void *in_thread(void *unused)
{
    use_entries();
    KEEP_FRAME();
    return unused;
}

static NOINLINE void in_child(void)
{
    use_entries();
    KEEP_FRAME();
}

static NOINLINE void in_main(void)
{
#ifdef WITH_LABEL
    ProfilerSetLabel("task", "known");
#endif
    use_entries();
    BURN_MS(100);
}

#ifdef __cplusplus
}
#endif

int main(void)
{
    join_thread(start_thread(in_thread, NULL));
    in_main();
    join_child(start_child(in_child));
    return verdict();
}
