/* Has no signal handlers; a thread works with only 2 KiB (or argv[1] bytes) of its small stack to
 * spare. Build: cc -O2 -pthread small_stack.c -Wl,-z,now Right profile: everything in
 * work_near_limit, called by fill_stack. */
#include "harness/host.h"

#include <limits.h>

static size_t spare_bytes = 2048;

static NOINLINE void work_near_limit(void)
{
    BURN_MS(1000);
}

static char *stack_limit(void)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;

    REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0);
    REQUIRE(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
    pthread_attr_destroy(&attributes);
    return lowest;
}

static NOINLINE void *fill_stack(void *unused)
{
    size_t available = (char *)__builtin_frame_address(0) - stack_limit();
    REQUIRE(available > spare_bytes);

    size_t size = available - spare_bytes, changed = 0;
    volatile char buffer[size];

    for (size_t i = 0; i < size; i++)
        buffer[i] = 'x';
    work_near_limit();
    for (size_t i = 0; i < size; i++)
        changed += buffer[i] != 'x';
    expect(changed == 0, "%zu stack bytes changed", changed);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_attr_t attributes;
    pthread_t thread;

    if (argc > 1)
        spare_bytes = strtoul(argv[1], NULL, 0);
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN + spare_bytes) == 0);
    REQUIRE((errno = pthread_create(&thread, &attributes, fill_stack, NULL)) == 0);
    join_thread(thread);
    return verdict();
}
