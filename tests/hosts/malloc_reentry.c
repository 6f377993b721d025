/* Supplies its own malloc, which must never be re-entered, and churns it from a series of new
 * threads. Build: cc -O2 -pthread malloc_reentry.c   (glibc) Right profile: nearly everything under
 * churn_heap, mostly inside the allocator. */
#include "harness/host.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static __thread volatile int inside_allocator;

static void enter_allocator(void)
{
    static const char message[] = "FAIL: the allocator was re-entered\n";

    if (inside_allocator)
        _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 2 : 1);
    inside_allocator = 1;
}

static void *leave_allocator(void *result)
{
    inside_allocator = 0;
    return result;
}

NOINLINE void *malloc(size_t size)
{
    enter_allocator();
    return leave_allocator(__libc_malloc(size));
}

NOINLINE void *calloc(size_t count, size_t size)
{
    enter_allocator();
    return leave_allocator(__libc_calloc(count, size));
}

NOINLINE void *realloc(void *block, size_t size)
{
    enter_allocator();
    return leave_allocator(__libc_realloc(block, size));
}

NOINLINE void free(void *block)
{
    enter_allocator();
    __libc_free(block);
    leave_allocator(NULL);
}

static NOINLINE void *churn_heap(void *unused)
{
    size_t *blocks[512] = {0};
    uint32_t seed = 1;
    long damaged = 0;

    FOR_CPU_MS (25) {
        for (int i = 0; i < 2000; i++) {
            seed = seed * 1664525 + 1013904223;
            size_t slot = (seed >> 20) % COUNT(blocks);

            damaged += blocks[slot] && *blocks[slot] != slot;
            free(blocks[slot]);
            REQUIRE((blocks[slot] = malloc(16 + (seed >> 8) % 4096)) != NULL);
            *blocks[slot] = slot;
        }
    }
    for (size_t slot = 0; slot < COUNT(blocks); slot++)
        free(blocks[slot]);
    expect(damaged == 0, "%ld blocks were overwritten", damaged);
    return unused;
}

int main(void)
{
    for (int round = 0; round < 20; round++) {
        pthread_t helper = start_thread(churn_heap, NULL);
        churn_heap(NULL);
        join_thread(helper);
    }
    return verdict();
}
