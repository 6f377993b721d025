/* Makes its threads with thrd_create, which does not pass through pthread_create's symbol.
 * Build: cc -O2 -pthread c11_threads.c
 * Right profile: return_result 60%, exit_with_result 40%. */
#include "harness/host.h"

#include <threads.h>

static NOINLINE int return_result(void *result)
{
    BURN_MS(300);
    return *(int *)result;
}

static NOINLINE int exit_with_result(void *result)
{
    BURN_MS(200);
    thrd_exit(*(int *)result);
}

int main(void)
{
    const thrd_start_t bodies[] = {return_result, exit_with_result};
    int wanted[] = {-7, 9}, result;
    thrd_t threads[COUNT(bodies)];

    for (size_t i = 0; i < COUNT(bodies); i++)
        REQUIRE(thrd_create(&threads[i], bodies[i], &wanted[i]) == thrd_success);
    for (size_t i = 0; i < COUNT(bodies); i++) {
        REQUIRE(thrd_join(threads[i], &result) == thrd_success);
        expect(result == wanted[i], "thread %zu gave %d", i, result);
    }
    return verdict();
}
