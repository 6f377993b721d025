#include "util/descendants.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/proc.h"

struct kinship {
    pid_t pid, parent;
};

typedef ARRAY(struct kinship) kinship_list;

/* A zombie counts, since its other threads may run on. */
static bool add_process(int pid, void *processes)
{
    ARRAY_PUSH(*(kinship_list *)processes, (struct kinship){pid, proc_stat_of(pid).parent_pid});
    return false;
}

static bool contains(const pid_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == pid)
            return true;
    return false;
}

pid_list list_descendants(pid_t ancestor, const pid_list *strangers)
{
    pid_list found = {0};
    kinship_list processes = {0};
    siginfo_t unused;

    if (ancestor == getpid() && waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) != 0)
        return found;
    proc_list_numbers("/proc", add_process, &processes);
    for (size_t searched = 0; searched <= found.count; searched++) {
        pid_t parent = searched ? found.items[searched - 1] : ancestor;

        for (size_t i = 0; i < processes.count; i++)
            if (processes.items[i].parent == parent && !contains(strangers, processes.items[i].pid))
                ARRAY_PUSH(found, processes.items[i].pid);
    }
    free(processes.items);
    return found;
}
