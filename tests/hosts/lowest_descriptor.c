/* Relies on POSIX: a new descriptor gets the lowest free number. So nobody else may hold one, even
 * briefly, while a second thread works.
 * Build: cc -O2 -pthread lowest_descriptor.c   (start it with only the standard descriptors)
 * Right profile: half each under reopen_input and compute. */
#include "harness/host.h"

#include <fcntl.h>

enum { SHARE_MS = 250 };

static NOINLINE void *compute(void *unused)
{
    BURN_MS(SHARE_MS);
    return unused;
}

static NOINLINE void reopen_input(void)
{
    long misplaced = 0;

    FOR_CPU_MS (SHARE_MS) {
        close(STDIN_FILENO);
        SPIN(20000);
        misplaced += open("/dev/null", O_RDONLY) != STDIN_FILENO;
    }
    expect(misplaced == 0, "standard input was taken %ld times", misplaced);
}

int main(void)
{
    pthread_t worker = start_thread(compute, NULL);

    reopen_input();
    join_thread(worker);
    for (int fd = 3; fd < 1100; fd++)
        expect(fcntl(fd, F_GETFD) < 0, "descriptor %d is open", fd);
    return verdict();
}
