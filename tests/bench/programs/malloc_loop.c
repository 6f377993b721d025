/* malloc_loop THREADS PAIRS: each thread keeps 4,096 blocks, and replaces a random one at each step
 * through one of 8 call paths. Sizes are 16 to 256 bytes, and one in 64 is up to 4 KiB. */
#include "harness/host.h"

enum { SLOTS = 4096, MOST_THREADS = 64 };

static long pairs_each;

static NOINLINE char *allocate(int depth, size_t size)
{
    char *block = depth ? allocate(depth - 1, size) : malloc(size);

    REQUIRE(block != NULL);
    *(volatile char *)block = 1;
    return block;
}

static void *churn(void *seed)
{
    uint64_t random = 88172645463325252U + (uintptr_t)seed;
    char *slots[SLOTS] = {0};

    for (long i = 0; i < pairs_each; i++) {
        random ^= random << 13;
        random ^= random >> 7;
        random ^= random << 17;
        free(slots[random % SLOTS]);
        slots[random % SLOTS] =
            allocate((int)(i >> 10 & 7), 16 + (random >> 20) % ((random >> 12) % 64 ? 241 : 4081));
    }
    for (int i = 0; i < SLOTS; i++)
        free(slots[i]);
    return NULL;
}

int main(int argc, char **argv)
{
    long threads = number_argument(argc, argv, 1, 1);
    pthread_t others[MOST_THREADS];

    REQUIRE(threads >= 1 && threads <= MOST_THREADS);
    pairs_each = number_argument(argc, argv, 2, 0) / threads;
    for (long i = 1; i < threads; i++)
        others[i] = start_thread(churn, (void *)i);
    churn(NULL);
    for (long i = 1; i < threads; i++)
        join_thread(others[i]);
    return 0;
}
