/* Usage: own_allocator CASE
 * Has an allocator of its own, locked across fork as jemalloc and tcmalloc are. Only the program's
 * own threads may enter it.  Right profile: 0.1 s each in parent_work and child_work. */
#include "harness/host.h"

#include <stdatomic.h>

enum { CHILDREN = 5 };

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int calls_by_strangers;

static void lock_heap(void)
{
    pthread_mutex_lock(&heap_lock);
}

static void unlock_heap(void)
{
    pthread_mutex_unlock(&heap_lock);
}

/* The program starts no thread. */
static void enter(void)
{
    calls_by_strangers += gettid() != getpid();
    lock_heap();
}

static void *leave(void *block)
{
    unlock_heap();
    return block;
}

void *malloc(size_t size)
{
    enter();
    return leave(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    enter();
    return leave(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    enter();
    return leave(__libc_realloc(block, size));
}

void free(void *block)
{
    enter();
    __libc_free(block);
    leave(NULL);
}

static NOINLINE void parent_work(void)
{
    BURN_MS(100);
}

static NOINLINE void child_work(void)
{
    BURN_MS(100.0 / CHILDREN);
}

static void expect_no_strangers(void)
{
    expect(calls_by_strangers == 0, "other threads called the allocator %d times",
           (int)calls_by_strangers);
}

static void be_child(void)
{
    child_work();
    expect_no_strangers();
}

static void fork_children(void)
{
    for (int i = 0; i < CHILDREN; i++)
        join_child(start_child(be_child));
}

static void lock_across_fork(void)
{
    REQUIRE(pthread_atfork(lock_heap, unlock_heap, unlock_heap) == 0);
    fork_children();
}

static const struct named_case cases[] = {
    {"locked_across_fork", lock_across_fork},
    {"not_locked", fork_children},
};

int main(int argc, char **argv)
{
    (void)argc;
    RUN_CASE(cases, argv[1]);
    parent_work();
    expect_no_strangers();
    return verdict();
}
