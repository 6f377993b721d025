#include "commands/record/raw_exits.h"

#include <string.h>
#include <sys/stat.h>

#include "format/metadata.h"
#include "util/text.h"

void mark_raw_exits(struct profile *profile, const pid_list *exited)
{
    struct key_table pids = {0};
    struct stat own_namespace;

    if (stat("/proc/self/ns/pid", &own_namespace) != 0)
        return;
    for (size_t i = 0; i < exited->count; i++)
        key_table_add(&pids, &(int64_t){exited->items[i]}, sizeof(int64_t), NULL);
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];

        if (strcmp(process->end, END_OPEN) == 0 && process->running != WRITER_RUNNING &&
            process->pid_namespace == (int64_t)own_namespace.st_ino &&
            key_table_find(&pids, &process->pid, sizeof(process->pid)) != NO_ID)
            process->end = intern(END_RAW_EXIT);
    }
    key_table_release(&pids);
}
