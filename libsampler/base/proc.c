#include "base/proc.h"

#include "base/files.h"
#include "base/sys.h"
#include "base/text.h"

enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_CHILD_USER_TICKS = 16,
    FIELD_CHILD_KERNEL_TICKS = 17,
    FIELD_THREADS = 20,
    FIELD_BIRTH = 22,
    FIELD_MAPPED_BYTES = 23,
    FIELD_STACK_ENTRY = 28,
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

struct number_visitor {
    bool (*visit)(int number, void *argument);
    void *argument;
};

static bool visit_if_number(const char *name, void *argument)
{
    const struct number_visitor *visitor = argument;
    int number = (int)text_take_number(&name, 10);

    return number > 0 && visitor->visit(number, visitor->argument);
}

bool proc_list_numbers(const char *folder, bool (*visit)(int number, void *argument),
                       void *argument)
{
    return find_in_folder(folder, visit_if_number, &(struct number_visitor){visit, argument});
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
        else if (field == FIELD_CHILD_USER_TICKS || field == FIELD_CHILD_KERNEL_TICKS)
            stat.child_ticks += text_take_number(&at, 10);
        else if (field == FIELD_THREADS)
            stat.threads = (int)text_take_number(&at, 10);
        else if (field == FIELD_BIRTH)
            stat.birth = text_take_number(&at, 10);
        else if (field == FIELD_MAPPED_BYTES)
            stat.mapped_bytes = text_take_number(&at, 10);
        else if (field == FIELD_STACK_ENTRY)
            stat.stack_entry = text_take_number(&at, 10);
        else if (field == FIELD_EXIT_STATUS)
            stat.exit_status = (int)text_take_number(&at, 10);
    }
    return stat;
}
