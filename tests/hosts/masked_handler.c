/* Works inside a handler that blocks every signal and needs 128 KiB (or argv[1] bytes) of stack.
 * It asks for SA_ONSTACK but has no alternate stack, so it runs on the thread's own.
 * Build: cc -O2 masked_handler.c
 * Right profile: under main, reload_settings 50% (inside on_hangup) and serve_requests 50%. */
#include "harness/host.h"

enum { ROUNDS = 5, SLICE_MS = 50 };

static long scratch_size;

static NOINLINE void reload_settings(void)
{
    volatile char scratch[scratch_size];

    for (long offset = scratch_size - 1; offset >= 0; offset -= 1024)
        scratch[offset] = 'x';
    BURN_MS(SLICE_MS);
    expect(scratch[scratch_size - 1] == 'x', "the handler's stack was overwritten");
}

static void on_hangup(int number)
{
    (void)number;
    reload_settings();
    expect(is_blocked(SIGPROF) && is_blocked(SIGUSR1), "the handler's mask is not in force");
}

static NOINLINE void serve_requests(void)
{
    BURN_MS(SLICE_MS);
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_handler = on_hangup, .sa_flags = SA_ONSTACK};

    scratch_size = number_argument(argc, argv, 1, 128 << 10);
    sigfillset(&action.sa_mask);
    REQUIRE(sigaction(SIGHUP, &action, NULL) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        raise(SIGHUP);
        expect(!is_blocked(SIGPROF), "the handler's mask outlived it");
        serve_requests();
    }
    return verdict();
}
