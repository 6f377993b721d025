/* Works until it sends itself SIGTERM, then leaves from the handler by _exit, so no exit handlers
 * run. Build: cc -O2 abrupt_exit.c Right profile: readable, with about 1 s in serve_requests. */
#include "harness/host.h"

static void on_terminate(int number)
{
    (void)number;
    _exit(write(STDOUT_FILENO, "ok\n", 3) == 3 ? 0 : 1);
}

static NOINLINE void serve_requests(void)
{
    BURN_MS(1000);
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_terminate};

    REQUIRE(sigaction(SIGTERM, &action, NULL) == 0);
    serve_requests();
    raise(SIGTERM);
    expect(0, "the SIGTERM handler did not run");
    return verdict();
}
