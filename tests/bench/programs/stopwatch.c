/* Usage: stopwatch REPEAT [NAME=VALUE...] -- COMMAND...
 * Prints the elapsed nanoseconds and peak resident KiB of each run. A child inherits its parent's
 * peak, so the parent has to be as small as this one. */
#include "harness/host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>

static void time_one_run(char **command, const posix_spawn_file_actions_t *actions)
{
    struct timespec start, end;
    struct rusage usage;
    int status;
    pid_t pid;

    clock_gettime(CLOCK_MONOTONIC, &start);
    REQUIRE((errno = posix_spawnp(&pid, command[0], actions, NULL, command, environ)) == 0);
    REQUIRE(wait4(pid, &status, 0, &usage) == pid && status == 0);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%lld %ld\n", (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec,
           usage.ru_maxrss);
}

int main(int argc, char **argv)
{
    posix_spawn_file_actions_t actions;
    int word = 2;

    for (; word < argc && strcmp(argv[word], "--") != 0; word++)
        putenv(argv[word]);
    REQUIRE(word + 1 < argc);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    for (long left = number_argument(argc, argv, 1, 1); left > 0; left--)
        time_one_run(argv + word + 1, &actions);
    return 0;
}
