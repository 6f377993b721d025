/* Two threads write one variable with nothing to order them. */
#include "harness/host.h"

static volatile int contested;

static void *write_contested(void *unused)
{
    contested = 1;
    BURN_MS(30);
    return unused;
}

int main(void)
{
    pthread_t thread = start_thread(write_contested, NULL);

    BURN_MS(30);
    write_contested(NULL);
    join_thread(thread);
    return verdict();
}
