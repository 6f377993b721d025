#include "sources/wall/task_state.h"

#include "base/proc.h"
#include "base/text.h"

static long read_task_file(int tid, const char *name, char *content, size_t capacity)
{
    char path[PROC_PATH_SIZE];

    return sys_read_text(proc_task_path(path, tid, name), content, capacity);
}

/* A process that has changed its user may no longer read its own syscall file. */
static bool is_running_by_stat(int tid)
{
    char line[64];

    read_task_file(tid, "/stat", line, sizeof line);

    const char *name_end = text_find_last(line, ')');
    return name_end && text_starts_with(name_end, ") R");
}

/* The file says "running", or gives any system call's six arguments, and then SP and PC. */
bool task_is_running(int tid, struct blocked_registers *registers)
{
    uintptr_t numbers[8];
    size_t count = 0;
    char line[256];

    *registers = (struct blocked_registers){0};
    if (read_task_file(tid, "/syscall", line, sizeof line) <= 0)
        return is_running_by_stat(tid);
    for (const char *at = line; *at && count < 8;) {
        if (*at++ == 'x')
            numbers[count++] = (uintptr_t)text_take_number(&at, 16);
    }
    if (count >= 2)
        *registers = (struct blocked_registers){numbers[count - 1], numbers[count - 2],
                                                count > 2 ? numbers[0] : 0};
    return line[0] == 'r';
}

void task_read_name(int tid, char name[LIVE_NAME_SIZE])
{
    char line[LIVE_NAME_SIZE + 1] = {0};
    long length = read_task_file(tid, "/comm", line, sizeof line);

    if (length > 0)
        line[length - 1] = '\0';
    __builtin_memcpy(name, line, LIVE_NAME_SIZE);
}
