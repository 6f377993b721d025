/* Signals every other thread in /proc, and waits for each to answer or to end, as libpsx does. */
#include "harness/host.h"

#include <dirent.h>
#include <stdatomic.h>

static atomic_int has_answered;

static void answer(int number)
{
    (void)number;
    has_answered = 1;
}

static void ask(pid_t tid)
{
    has_answered = 0;
    tgkill(getpid(), tid, SIGSYS);
    while (!has_answered && tgkill(getpid(), tid, 0) == 0)
        usleep(1000);
}

int main(void)
{
    DIR *tasks = opendir("/proc/self/task");

    REQUIRE(tasks && signal(SIGSYS, answer) != SIG_ERR);
    BURN_MS(50);
    for (struct dirent *entry; (entry = readdir(tasks));) {
        if (entry->d_name[0] != '.')
            ask((pid_t)strtol(entry->d_name, NULL, 10));
    }
    closedir(tasks);
    return verdict();
}
