#include "waits/call.h"

#include "base/sys.h"
#include "base/text.h"

long task_read_file(const char *task, const char *name, char *content, size_t capacity)
{
    char buffer[64];
    struct text path = text_copy(buffer, sizeof buffer, task);

    text_add(&path, name);
    return sys_read_text(buffer, content, capacity);
}

char task_state(const char *task)
{
    char line[64];

    task_read_file(task, "/stat", line, sizeof line);

    const char *name_end = text_find_last(line, ')');
    if (!name_end || !name_end[1])
        return '\0';
    return name_end[2];
}

/* The file says "running", or gives any system call's number and six arguments, then SP and PC. */
bool task_is_running(const char *task, struct blocked_call *call)
{
    uintptr_t numbers[8];
    size_t count = 0;
    char line[256];
    const char *at = line;

    *call = (struct blocked_call){.number = NO_SYSTEM_CALL};
    /* A process that has changed its user may no longer read it. */
    if (task_read_file(task, "/syscall", line, sizeof line) <= 0)
        return task_state(task) == 'R';

    long number = (long)text_take_number(&at, 10);
    while (*at && count < 8) {
        if (*at++ == 'x')
            numbers[count++] = (uintptr_t)text_take_number(&at, 16);
    }
    if (count >= 2) {
        call->sp = numbers[count - 2];
        call->pc = numbers[count - 1];
    }
    if (count == 8) {
        call->number = number;
        __builtin_memcpy(call->arguments, numbers, sizeof call->arguments);
    }
    return line[0] == 'r';
}

int64_t task_run_delay_ns(const char *task)
{
    char line[80];
    const char *at = line;

    task_read_file(task, "/schedstat", line, sizeof line);
    /* Its first number is the CPU time, which is 0 where these statistics are off. */
    if (!text_take_number(&at, 10) || *at++ != ' ')
        return -1;
    return (int64_t)text_take_number(&at, 10);
}
