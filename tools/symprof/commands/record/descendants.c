#include "commands/record/descendants.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct kinship {
    pid_t pid, parent;
};

typedef ARRAY(struct kinship) kinship_list;

/* 0 if the process is gone. A zombie counts, since its other threads may run on. */
static pid_t parent_of(pid_t pid)
{
    char path[32], status[256] = "";

    snprintf(path, sizeof(path), "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    size_t size = fread(status, 1, sizeof(status) - 1, file);
    fclose(file);

    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    const char *name_end = memrchr(status, ')', size);
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static kinship_list list_processes(void)
{
    kinship_list processes = {0};
    DIR *folder = opendir("/proc");

    if (!folder)
        return processes;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (pid > 0)
            ARRAY_PUSH(processes, (struct kinship){pid, parent_of(pid)});
    }
    closedir(folder);
    return processes;
}

static bool contains(const pid_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == pid)
            return true;
    return false;
}

pid_list list_descendants(const pid_list *strangers)
{
    pid_list found = {0};
    siginfo_t unused;
    bool has_children = waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;

    if (!has_children)
        return found;

    kinship_list processes = list_processes();
    for (size_t searched = 0; searched <= found.count; searched++) {
        pid_t parent = searched ? found.items[searched - 1] : getpid();

        for (size_t i = 0; i < processes.count; i++)
            if (processes.items[i].parent == parent && !contains(strangers, processes.items[i].pid))
                ARRAY_PUSH(found, processes.items[i].pid);
    }
    free(processes.items);
    return found;
}
