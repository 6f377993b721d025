/* A server whose workers wait for orders. Each letter of the argument is a step:
 *   +  start a worker          x  the same, and it execs       -  end the eldest worker
 *   t  all take the signal     m  only the first process does  w  only the workers do
 *   a  each worker spends 100 ms in alpha                      b  the same in beta */
#include "harness/host.h"

#include <sys/socket.h>

enum { MAX_WORKERS = 8, WORK_MS = 100 };

static int channels[MAX_WORKERS], eldest, count;
static pid_t pids[MAX_WORKERS];

static NOINLINE void alpha(void)
{
    BURN_MS(WORK_MS);
}

static NOINLINE void beta(void)
{
    BURN_MS(WORK_MS);
}

static void serve(void)
{
    for (char order; read(STDIN_FILENO, &order, 1) == 1 && order != '-';) {
        if (order == 'a')
            alpha();
        if (order == 'b')
            beta();
        if (order == 't' || order == 'w')
            raise(SIGUSR2);
        REQUIRE(write(STDIN_FILENO, &order, 1) == 1);
    }
    exit(0);
}

static void give_order(int worker, char order)
{
    REQUIRE(write(channels[worker], &order, 1) == 1 && read(channels[worker], &order, 1) >= 0);
}

static void start_worker(const char *program)
{
    int ends[2];

    REQUIRE(count < MAX_WORKERS && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    if ((pids[count] = fork()) == 0) {
        REQUIRE(dup2(ends[1], STDIN_FILENO) == STDIN_FILENO);
        if (program)
            REQUIRE(execl(program, program, (char *)NULL) == 0);
        serve();
    }
    close(ends[1]);
    channels[count] = ends[0];
    give_order(count++, '+');
}

static void end_worker(void)
{
    give_order(eldest, '-');
    REQUIRE(status_of(pids[eldest++]) == 0);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        serve();
    for (const char *step = argv[1]; *step; step++) {
        if (*step == 't' || *step == 'm')
            raise(SIGUSR2);
        if (*step == '+' || *step == 'x')
            start_worker(*step == 'x' ? argv[0] : NULL);
        if (*step == '-')
            end_worker();
        for (int worker = eldest; worker < count && strchr("twab", *step); worker++)
            give_order(worker, *step);
    }
    while (eldest < count)
        end_worker();
    return 0;
}
