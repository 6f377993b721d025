/* allocations CASE: allocates known blocks in functions of known names. */
#include "harness/host.h"

#include <limits.h>
#include <malloc.h>
#include <stdatomic.h>
#include <ucontext.h>

#define HUGE_SIZE (opaque(SIZE_MAX / 2))

static void *volatile kept;
static long count;

static size_t opaque(size_t size)
{
    __asm__("" : "+r"(size));
    return size;
}

/* Three blocks of 4096 bytes, of which the last is kept. */
#define THROUGH(name, allocation)                \
    static NOINLINE void by_##name(void)         \
    {                                            \
        for (int i = 0; i < 3; i++) {            \
            errno = EDOM;                        \
            if (i > 0)                           \
                free(kept);                      \
            kept = allocation;                   \
            expect(kept &&errno == EDOM, #name); \
        }                                        \
    }

static inline void *aligned_by_posix(void)
{
    void *block = NULL;

    return posix_memalign(&block, 64, 4096) == 0 ? block : NULL;
}

static char long_text[4096];

THROUGH(malloc, malloc(4096))
THROUGH(calloc, calloc(16, 256))
THROUGH(realloc, realloc((void *)opaque(0), 4096))
THROUGH(reallocarray, reallocarray(NULL, 256, 16))
THROUGH(posix_memalign, aligned_by_posix())
THROUGH(aligned_alloc, aligned_alloc(256, 4096))
THROUGH(memalign, memalign(128, 4096))
THROUGH(valloc, valloc(4096))
THROUGH(strdup, strdup(long_text))

static void entry_points(void)
{
    memset(long_text, 'x', sizeof long_text - 1);
    free(kept = malloc(1)); /* an allocator's first call may set errno */
    by_malloc();
    by_calloc();
    by_realloc();
    by_reallocarray();
    by_posix_memalign();
    by_aligned_alloc();
    by_memalign();
    by_valloc();
    by_strdup();
}

/* As in a program that uses them if they exist. */
__attribute__((weak)) void *mallocx(size_t size, int flags);
__attribute__((weak)) void *rallocx(void *block, size_t size, int flags);
__attribute__((weak)) size_t nallocx(size_t size, int flags);
__attribute__((weak)) void dallocx(void *block, int flags);
__attribute__((weak)) void sdallocx(void *block, size_t size, int flags);
__attribute__((weak)) void free_sized(void *block, size_t size);

static NOINLINE void by_mallocx(void)
{
    enum { ALIGNED_TO_256 = 8, ZEROED = 0x40 };

    expect(nallocx(100, 0) >= 100, "nallocx");
    dallocx(mallocx(100, 0), 0);
    sdallocx(mallocx(200, 0), 200, 0);
    free_sized(malloc(300), 300);

    char *block = rallocx(mallocx(400, ZEROED), 4000, ZEROED | ALIGNED_TO_256);
    expect((uintptr_t)block % 256 == 0 && !block[399] && !block[3999], "the flags were ignored");
}

static NOINLINE void *first_block(void)
{
    return kept = malloc(100);
}

static NOINLINE void *grow(void *block, size_t size)
{
    return kept = realloc(block, size);
}

static NOINLINE void fail(void *block)
{
    void *none = NULL;

    expect(!(kept = realloc((void *)opaque((size_t)block), HUGE_SIZE)), "realloc");
    expect(!(kept = reallocarray(block, HUGE_SIZE, 4)), "reallocarray");
    errno = 0;
    expect(!(kept = malloc(HUGE_SIZE)) && errno == ENOMEM, "malloc");
    expect(!(kept = calloc(HUGE_SIZE, 4)), "calloc");
    expect(posix_memalign(&none, 3, 100) == EINVAL, "posix_memalign");
}

static NOINLINE void empty_blocks(void)
{
    for (int i = 0; i < 5; i++)
        kept = malloc(opaque(0));
}

static void resizing(void)
{
    fail(grow(grow(grow(first_block(), 104), 100000), 50000));
    empty_blocks();
}

static NOINLINE void *before_peak(size_t size)
{
    return kept = malloc(size);
}

static NOINLINE void *at_peak(size_t size)
{
    return kept = malloc(size);
}

static NOINLINE void *after_peak(size_t size)
{
    return kept = malloc(size);
}

static NOINLINE void *throughout(size_t size)
{
    return kept = malloc(size);
}

static void peak(void)
{
    void *blocks[4];

    throughout(1000);
    free(before_peak(3000000));
    for (size_t i = 0; i < COUNT(blocks); i++)
        blocks[i] = at_peak(1000000);
    for (size_t i = 1; i < COUNT(blocks); i++)
        free(blocks[i]);
    after_peak(2000000);
}

/* The heap then turns over thousands of times, at half the size. */
static void peak_then_churn(void)
{
    static void *blocks[1000];

    free(at_peak(2000000));
    for (long i = 0; i < count; i++) {
        free(blocks[i % COUNT(blocks)]);
        blocks[i % COUNT(blocks)] = after_peak(1000);
    }
}

static void killed_after_peak(void)
{
    peak();
    raise(SIGKILL);
}

enum { SLOTS = 64, THREADS = 4 };

static void *_Atomic slots[SLOTS];

static NOINLINE void *produce(void)
{
    void *block = malloc(200);

    KEEP_FRAME();
    return block;
}

static NOINLINE void *stretch(void *block)
{
    block = realloc(block, 3000);
    KEEP_FRAME();
    return block;
}

static NOINLINE void leak(void)
{
    kept = calloc(1, 24);
}

/* Nearly every block is freed by another thread than made it. */
static void *trade(void *unused)
{
    for (long i = 0; i < count / THREADS; i++) {
        void *block = produce();

        free(atomic_exchange(&slots[i % SLOTS], i % 10 ? block : stretch(block)));
        leak();
    }
    return unused;
}

static void trading(void)
{
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(trade, NULL);
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    for (size_t i = 0; i < SLOTS; i++)
        free(slots[i]);
}

static void killed_after_trading(void)
{
    trading();
    raise(SIGKILL);
}

static NOINLINE void every_size(void)
{
    for (size_t size = 1; size <= 10000; size++)
        free(kept = malloc(size));
}

static NOINLINE void in_coroutine(void)
{
    kept = malloc(111);
}

static NOINLINE void in_handler(int number)
{
    (void)number;
    kept = malloc(222); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is raised */
}

static NOINLINE void in_late_destructor(void *key)
{
    static int rounds;

    free(kept = malloc(333));
    if (++rounds < 4)
        pthread_setspecific(*(pthread_key_t *)key, key);
}

static void *set_key(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

static void odd_places(void)
{
    static ucontext_t caller, coroutine;
    static pthread_key_t key;
    enum { STACK_SIZE = 8192 };
    pthread_attr_t small;
    pthread_t thread;

    REQUIRE(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = map_stack(STACK_SIZE), .ss_size = 1024};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, in_coroutine, 0);
    free(kept = malloc(1));
    REQUIRE(swapcontext(&caller, &coroutine) == 0);
    signal(SIGUSR1, in_handler);
    raise(SIGUSR1);
    REQUIRE(pthread_key_create(&key, in_late_destructor) == 0);
    REQUIRE(pthread_attr_init(&small) == 0);
    REQUIRE(pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN) == 0);
    REQUIRE(pthread_create(&thread, &small, set_key, &key) == 0);
    join_thread(thread);
}

static NOINLINE void *map(size_t pages, int protection)
{
    return kept = mmap(NULL, pages * getpagesize(), protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static NOINLINE void *remap(void *start, size_t old_pages, size_t pages)
{
    return kept = mremap(start, old_pages * getpagesize(), pages * getpagesize(), MREMAP_MAYMOVE);
}

static NOINLINE void mappings(void)
{
    size_t page = getpagesize();
    char *split = map(100, PROT_READ | PROT_WRITE);

    REQUIRE(munmap(split + 10 * page, 20 * page) == 0);
    REQUIRE(munmap(split + 1, page) != 0);
    REQUIRE(munmap(map(50, PROT_READ | PROT_WRITE), 50 * page) == 0);
    REQUIRE(remap(remap(map(4, PROT_READ), 4, 400), 400, HUGE_SIZE / page) == MAP_FAILED);
    map(1000, PROT_NONE);
    throughout(64 << 20);
}

static NOINLINE void *in_parent(size_t size)
{
    return kept = malloc(size);
}

static NOINLINE void in_child(void)
{
    kept = malloc(70);
}

static void *freed_by_child, *freed_by_parent;

static void free_and_allocate(void)
{
    free(freed_by_child);
    in_child();
}

static void do_nothing(void)
{
}

static void fork_again(void)
{
    join_child(start_child(free_and_allocate));
}

static void family(void (*child)(void))
{
    in_parent(1000);
    freed_by_child = in_parent(20000);
    freed_by_parent = in_parent(300000);
    join_child(start_child(child));
    free(freed_by_parent);
}

static void busy_child(void)
{
    family(free_and_allocate);
}

static void idle_child(void)
{
    family(do_nothing);
}

static void grandchild(void)
{
    family(fork_again);
}

static void unseen_child(void)
{
    freed_by_child = in_parent(20000);

    pid_t pid = _Fork();
    if (pid == 0) {
        free_and_allocate();
        _exit(0);
    }
    join_child(pid);
}

static atomic_int is_finished;

static void *churn(void *unused)
{
    for (size_t i = 0; !is_finished; i++)
        free(stretch(produce()));
    return unused;
}

static void forks_beside_threads(void)
{
    pthread_t threads[] = {start_thread(churn, NULL), start_thread(churn, NULL)};

    freed_by_child = in_parent(20000);
    for (int i = 0; i < 30; i++)
        join_child(start_child(free_and_allocate));
    is_finished = 1;
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
}

static void leave_at_once(int number)
{
    (void)number;
    _exit(0);
}

/* The signal mostly falls inside the profiler. */
static void exit_from_handler(void)
{
    in_parent(1000);
    signal(SIGALRM, leave_at_once);
    ualarm(20000, 0);
    churn(NULL);
}

int main(int argc, char **argv)
{
    static const struct named_case cases[] = {
        {"entry_points", entry_points},
        {"mallocx", by_mallocx},
        {"resizing", resizing},
        {"peak", peak},
        {"peak_then_churn", peak_then_churn},
        {"killed_after_peak", killed_after_peak},
        {"trading", trading},
        {"killed_after_trading", killed_after_trading},
        {"every_size", every_size},
        {"odd_places", odd_places},
        {"mappings", mappings},
        {"busy_child", busy_child},
        {"idle_child", idle_child},
        {"grandchild", grandchild},
        {"unseen_child", unseen_child},
        {"forks_beside_threads", forks_beside_threads},
        {"exit_from_handler", exit_from_handler},
    };

    count = number_argument(argc, argv, 2, 0);
    RUN_CASE(cases, argv[1]);
    return broken_invariants != 0;
}
