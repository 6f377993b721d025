/* The main thread leaves by pthread_exit, so the process must end when its last worker returns.
 * That one works on in a thread-specific destructor.  Build: cc -O2 -pthread main_exits_first.c
 * Right profile: start_up 20%, outlive_main 60%, release_cache 20%. */
#include "harness/host.h"

static pthread_t main_thread;
static pthread_key_t cache;

static NOINLINE void start_up(void)
{
    BURN_MS(100);
}

static NOINLINE void release_cache(void *unused)
{
    (void)unused;
    BURN_MS(100);
    verdict();
}

static NOINLINE void *outlive_main(void *unused)
{
    join_thread(main_thread);
    REQUIRE(pthread_setspecific(cache, &cache) == 0);
    BURN_MS(300);
    return unused;
}

int main(void)
{
    start_up();
    main_thread = pthread_self();
    REQUIRE(pthread_key_create(&cache, release_cache) == 0);
    REQUIRE(pthread_detach(start_thread(outlive_main, NULL)) == 0);
    pthread_exit(NULL);
}
