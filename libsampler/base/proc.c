#include "base/proc.h"

#include "base/sys.h"
#include "base/text.h"

#include <dirent.h>

enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_THREADS = 20,
    FIELD_BIRTH = 22,
    FIELD_MAPPED_BYTES = 23,
    FIELD_EXIT_STATUS = 52,
};

static const char *numbered_path(char path[PROC_PATH_SIZE], const char *start, int number,
                                 const char *rest)
{
    struct text text = text_copy(path, PROC_PATH_SIZE, start);

    if (number)
        text_add_number(&text, (uint64_t)number, 10);
    else
        text_add(&text, "self");
    text_add(&text, rest);
    return path;
}

const char *proc_path(char path[PROC_PATH_SIZE], int pid, const char *rest)
{
    return numbered_path(path, "/proc/", pid, rest);
}

const char *proc_task_path(char path[PROC_PATH_SIZE], int tid, const char *rest)
{
    return numbered_path(path, "/proc/self/task/", tid, rest);
}

const char *proc_status_field(const char *status, const char *name)
{
    for (const char *at = status; *at; at++) {
        if (*at == '\n' && text_starts_with(at + 1, name))
            return at + 1 + text_length(name);
    }
    return "";
}

bool proc_list_numbers(const char *folder, bool (*visit)(int number, void *argument),
                       void *argument)
{
    int fd = sys_open(folder, O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent) char entries[1024];
    bool is_found = false;
    long size;

    if (fd < 0)
        return false;
    while (!is_found && (size = SYS(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size && !is_found;) {
            const struct dirent *entry = (const struct dirent *)(entries + at);
            const char *name = entry->d_name;
            int number = (int)text_take_number(&name, 10);

            is_found = number > 0 && visit(number, argument);
            at += entry->d_reclen;
        }
    }
    sys_close(fd);
    return is_found;
}

struct proc_stat proc_stat_of(int pid)
{
    struct proc_stat stat = {0};
    char path[PROC_PATH_SIZE], line[1024];

    sys_read_text(proc_path(path, pid, "/stat"), line, sizeof line);

    /* The name before it may hold anything, brackets and blanks too. */
    const char *at = text_find_last(line, ')');
    for (int field = FIELD_STATE - 1; at && *at;) {
        if (*at++ != ' ')
            continue;
        if (++field == FIELD_STATE)
            stat.state = *at;
        else if (field == FIELD_PARENT)
            stat.parent_pid = (int)text_take_number(&at, 10);
        else if (field == FIELD_THREADS)
            stat.threads = (int)text_take_number(&at, 10);
        else if (field == FIELD_BIRTH)
            stat.birth = text_take_number(&at, 10);
        else if (field == FIELD_MAPPED_BYTES)
            stat.mapped_bytes = text_take_number(&at, 10);
        else if (field == FIELD_EXIT_STATUS)
            stat.exit_status = (int)text_take_number(&at, 10);
    }
    return stat;
}
