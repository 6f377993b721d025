#include "outside/tasks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/files.h"
#include "base/proc.h"
#include "profile/facts.h"
#include "symbols/file_identity.h"
#include "util/printable.h"
#include "util/text.h"

/* Both lists point to structs that begin with their id. */
static size_t rank_of(const void *list, size_t count, pid_t id)
{
    const pid_t *const *items = list;
    size_t low = 0;

    while (low < count) {
        size_t middle = (low + count) / 2;

        if (*items[middle] < id)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void *find_in(const void *list, size_t count, pid_t id)
{
    pid_t *const *items = list;
    size_t rank = rank_of(list, count, id);

    return rank < count && *items[rank] == id ? items[rank] : NULL;
}

/* The list has just grown by this item, to `count`. */
static void move_into_order(void *list, size_t count)
{
    pid_t **items = list, *last = items[count - 1];
    size_t rank = rank_of(list, count - 1, *last);

    memmove((void *)(items + rank + 1), (void *)(items + rank), (count - 1 - rank) * sizeof(last));
    items[rank] = last;
}

static void take_out(void *list, size_t *count, pid_t id)
{
    pid_t **items = list;
    size_t rank = rank_of(list, (*count)--, id);

    memmove((void *)(items + rank), (void *)(items + rank + 1), (*count - rank) * sizeof(*items));
}

struct traced_process *find_process(const struct tasks *tasks, pid_t pid)
{
    return find_in(tasks->processes.items, tasks->processes.count, pid);
}

struct traced_thread *find_thread(const struct tasks *tasks, pid_t tid)
{
    return find_in(tasks->threads.items, tasks->threads.count, tid);
}

/* A brief process may be gone already, and then keeps what it had from its parent. */
static void read_surroundings(struct tasks *tasks, struct traced_process *process)
{
    struct task_status status = read_task_status(process->pid);
    struct proc_stat stat = proc_stat_of(process->pid);
    const char *root = hold_root(&tasks->files, live_thread_of(process->pid));

    process->facts.root_folder = process->root = root ? root : intern(process->root);
    if (status.uid >= 0) {
        process->facts.uid = status.uid;
        process->facts.inner_pid = status.inner_pid;
    }
    if (stat.state)
        process->facts.birth = (int64_t)stat.birth;
    if (process->facts.parent_pid < 0)
        process->facts.parent_pid = stat.parent_pid;
}

void read_first_stack(struct traced_process *process)
{
    enum { ASSUMED_STACK = 8 << 20 };
    uintptr_t entry = process->knows_stack ? 0 : (uintptr_t)proc_stat_of(process->pid).stack_entry;

    if (entry > ASSUMED_STACK)
        process->space.first_stack =
            (struct stack_extent){entry - ASSUMED_STACK, entry + SMALLEST_PAGE, entry, 0};
}

void add_mapping(struct tasks *tasks, struct traced_process *process,
                 const struct mapped_range *range)
{
    if (!range->is_code)
        return;
    /* A runtime maps its jitdump, so that a profiler learns where that is. */
    if (starts_with(base_name(range->path), "jit-") && ends_with(range->path, ".dump")) {
        process->facts.dump_folder =
            intern_format("%s%s", process->root, directory_name(range->path));
        return;
    }

    struct code_file *file = find_code_file(&tasks->files, process->pid, process->root, range);
    space_map(&process->space, range, file);
    /* The kernel maps the program before all else. */
    if (file && !process->program)
        process->program = file;
}

struct mapping_reader {
    struct tasks *tasks;
    struct traced_process *process;
    char program[PATH_MAX];
};

static void read_mapping(const struct mapped_range *range, void *argument)
{
    struct mapping_reader *reader = argument;

    if (range->is_code && strcmp(range->path, reader->program) == 0)
        reader->process->program = NULL;
    add_mapping(reader->tasks, reader->process, range);
}

void read_mappings(struct tasks *tasks, struct traced_process *process)
{
    struct mapping_reader reader = {tasks, process, ""};
    pid_t tid = live_thread_of(process->pid);
    char path[PROC_PATH_SIZE];

    read_link(proc_path(path, tid, "/exe"), reader.program, sizeof(reader.program));
    visit_mapped_ranges(tid, read_mapping, &reader);
}

struct traced_process *add_process(struct tasks *tasks, pid_t pid,
                                   const struct traced_process *parent)
{
    struct traced_process *process = xcalloc(1, sizeof(*process));

    *process = (struct traced_process){.pid = pid, .facts = unknown_process(), .record = NO_ID};
    process->facts.pid = pid;
    if (parent) {
        process->space = space_copy(&parent->space);
        process->root = parent->root;
        process->program = parent->program;
        process->facts.program = parent->facts.program;
        process->facts.uid = parent->facts.uid;
        process->facts.parent_pid = parent->pid;
    } else {
        process->facts.program = printable(read_thread_name(pid, pid));
        process->first_cpu_ns = process->cpu_ns = MAX(read_process_cpu_ns(pid), 0);
    }
    read_surroundings(tasks, process);
    ARRAY_PUSH(tasks->processes, process);
    move_into_order((void *)tasks->processes.items, tasks->processes.count);
    return process;
}

bool runs_another_program(const struct traced_process *process)
{
    char path[PROC_PATH_SIZE], program[PATH_MAX];

    return process->program &&
           read_link(proc_path(path, process->pid, "/exe"), program, sizeof(program)) > 0 &&
           original_path(program) != process->program->path;
}

void begin_program(struct tasks *tasks, struct traced_process *process, const char *name)
{
    space_release(&process->space);
    process->knows_stack = false;
    process->program = NULL;
    process->record = NO_ID;
    process->facts.program = printable(name);
    process->facts.dump_folder = NULL;
    read_surroundings(tasks, process);
}

static void list_thread(struct tasks *tasks, struct traced_thread *thread)
{
    ARRAY_PUSH(tasks->threads, thread);
    move_into_order((void *)tasks->threads.items, tasks->threads.count);
}

struct traced_thread *add_thread(struct tasks *tasks, struct traced_process *process, pid_t tid,
                                 const struct traced_thread *creator, int64_t now_ns)
{
    struct traced_thread *thread = xcalloc(1, sizeof(*thread));

    *thread = (struct traced_thread){
        .tid = tid,
        .process = process,
        .name = creator ? creator->name : read_thread_name(process->pid, tid),
        .start_ns = now_ns,
        .ledger = {.read_at_ns = now_ns, .is_settled = true},
        .last_stack = NO_ID,
    };
    if (!creator)
        read_thread_times(process->pid, tid, &thread->ledger.first);
    thread->ledger.latest = thread->ledger.first;
    process->threads++;
    list_thread(tasks, thread);
    return thread;
}

void renumber_thread(struct tasks *tasks, struct traced_thread *thread, pid_t tid)
{
    take_out((void *)tasks->threads.items, &tasks->threads.count, thread->tid);
    thread->tid = tid;
    list_thread(tasks, thread);
}

bool hears_event(struct traced_thread *thread, int cpu, uint64_t id)
{
    for (size_t i = 0; i < thread->heard.count; i++)
        if (thread->heard.items[i].cpu == cpu)
            return thread->heard.items[i].id == id;
    ARRAY_PUSH(thread->heard, (struct heard_event){cpu, id});
    return true;
}

void remove_thread(struct tasks *tasks, struct traced_thread *thread)
{
    take_out((void *)tasks->threads.items, &tasks->threads.count, thread->tid);
    thread->process->threads--;
    free(thread->heard.items);
    free(thread);
}

/* A build runs thousands of programs that it then deletes. */
static void close_unmapped_files(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->processes.count; i++) {
        const struct traced_process *process = tasks->processes.items[i];

        if (process->program)
            process->program->is_mapped = true;
        for (size_t k = 0; k < process->space.regions.count; k++)
            if (process->space.regions.items[k].file)
                process->space.regions.items[k].file->is_mapped = true;
    }
    drop_unused_files(&tasks->files);
    tasks->files_in_use = tasks->files.all.count;
}

void remove_process(struct tasks *tasks, struct traced_process *process)
{
    enum { SPARE_FILES = 64 };

    take_out((void *)tasks->processes.items, &tasks->processes.count, process->pid);
    space_release(&process->space);
    free(process);
    if (tasks->files.all.count > tasks->files_in_use + SPARE_FILES)
        close_unmapped_files(tasks);
}

void tasks_release(struct tasks *tasks)
{
    free((void *)tasks->processes.items);
    free((void *)tasks->threads.items);
    code_files_release(&tasks->files);
}
