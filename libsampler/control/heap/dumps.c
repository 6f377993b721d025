#include "control/heap/dumps.h"

#include "base/descriptors.h"
#include "base/error_text.h"
#include "base/process.h"
#include "control/lock.h"
#include "control/profiler.h"
#include "output/heap_text.h"
#include "output/message.h"
#include "sources/heap/heap.h"

#define DUMP_SUFFIX ".heap"

enum { NUMBER_WIDTH = 4, FACT_SIZE = 256 };

static char prefix[PATH_MAX];
static bool tells_of_dumps, wants_pid, spares_files;

/* The process that has the plain names; and the one that has written `written` dumps. */
static uint32_t first_pid, counting_pid;
static unsigned written;

void dumps_begin(const struct destination *destination, bool is_verbose)
{
    struct text name = text_copy(prefix, sizeof prefix, destination->base);

    name.length = destination->name_length - (sizeof HEAP_SUFFIX - 1);
    text_add(&name, destination->base + destination->name_length);
    tells_of_dumps = is_verbose;
    spares_files = !destination->is_root;
    wants_pid = destination->has_pid_suffix;
    first_pid = destination->is_root || destination->follows_exec ? (uint32_t)sys_getpid() : 0;
}

static bool remove_if_dump(const char *name, void *argument)
{
    const char *file_prefix = text_find_last(prefix, '/') + 1;
    struct text *path = argument;
    size_t folder_length = path->length;

    if (!text_starts_with(name, file_prefix) || name[text_length(file_prefix)] != '.')
        return false;

    const char *number = name + text_length(file_prefix) + 1, *end = number;
    text_take_number(&end, 10);
    if (end - number >= NUMBER_WIDTH && text_starts_with(end, DUMP_SUFFIX) &&
        !end[sizeof DUMP_SUFFIX - 1]) {
        text_add(path, name);
        sys_unlink(path->data);
        path->length = folder_length;
    }
    return false;
}

void dumps_remove_old(void)
{
    static char buffer[PATH_MAX];
    size_t folder_length = (size_t)(text_find_last(prefix, '/') + 1 - prefix);
    struct text path = text_copy(buffer, sizeof buffer, prefix);

    path.length = folder_length;
    buffer[folder_length] = '\0';
    if (!wants_pid)
        find_in_folder(buffer, remove_if_dump, &path);
}

static const char *next_number(void)
{
    static char buffer[PATH_MAX];
    uint32_t pid = heap_source.recording->description.pid;
    struct text path = text_copy(buffer, sizeof buffer, prefix);

    written = counting_pid == pid ? written + 1 : 1;
    counting_pid = pid;
    if (wants_pid || pid != first_pid)
        add_pid_suffix(&path, pid, 1);
    text_add(&path, ".");
    for (unsigned shown = written, width = 1; width < NUMBER_WIDTH; width++) {
        shown /= 10;
        text_add(&path, shown ? "" : "0");
    }
    text_add_number(&path, written, 10);
    text_add(&path, DUMP_SUFFIX);
    return buffer;
}

/* An earlier program in this process may have written some. */
static const char *next_name(void)
{
    struct file_status status;
    const char *name;

    do
        name = next_number();
    while ((spares_files || counting_pid != first_pid) && status_of_link(name, &status) == 0);
    return name;
}

struct saving {
    const char *path;
    struct byte_buffer content;
    int error;
};

static void save(void *argument)
{
    struct saving *saving = argument;

    saving->error = replace_file(saving->path, &saving->content);
}

/* Any malloc may write a dump, on any stack, and in a thread that has no spare one. */
static void call_on_own_stack(void (*function)(void *), void *argument)
{
    static _Alignas(16) char stack[HANDLER_STACK_SIZE];

    if (profiler_is_running(HEAP_PROFILE))
        call_on_spare_stack(function, argument, stack + sizeof stack);
}

struct dump {
    const char *reason;
    enum live_end end;
};

static void write_dump(void *argument)
{
    const char *reason = ((const struct dump *)argument)->reason;
    enum live_end end = ((const struct dump *)argument)->end;
    char number_buffer[FACT_SIZE], reason_buffer[FACT_SIZE];
    struct text number_fact = text_copy(number_buffer, FACT_SIZE, FACT_PREFIX FACT_DUMP "=");
    struct text reason_fact = text_copy(reason_buffer, FACT_SIZE, FACT_PREFIX FACT_DUMP_REASON "=");
    const char *const comments[] = {number_buffer, reason_buffer, NULL};

    heap_refresh();

    struct saving saving = {.path = next_name()};
    text_add_number(&number_fact, written, 10);
    text_add(&reason_fact, reason);

    const char *problem =
        heap_to_text(heap_source.recording, &(struct pprof_ending){end, comments}, &saving.content);
    if (!problem)
        run_with_private_descriptors(save, &saving);
    byte_buffer_release(&saving.content);
    if (problem || saving.error)
        MESSAGE("cannot write ", saving.path, ": ", problem ? problem : error_text(-saving.error));
    else if (tells_of_dumps)
        MESSAGE("wrote ", saving.path, " (", reason, ")");
}

void dump_write(const char *reason, enum live_end end)
{
    call_on_own_stack(write_dump, &(struct dump){reason, end});
}

static void make_text(void *argument)
{
    struct byte_buffer *text = argument;

    heap_refresh();
    if (heap_to_text(heap_source.recording, &(struct pprof_ending){LIVE_END_FLUSHED, NULL}, text))
        text->failed = true;
}

void dump_to_text(struct byte_buffer *text)
{
    call_on_own_stack(make_text, text);
}

void dump_now(const char *reason)
{
    struct control control;

    if (!profiler_is_running(HEAP_PROFILE) || is_on_handler_stack())
        return;
    control_enter(&control);
    dump_write(reason, LIVE_END_FLUSHED);
    control_leave(&control);
}

static void write_for_signal(void)
{
    dump_write("HEAPPROFILESIGNAL", LIVE_END_FLUSHED);
}

static void request_dump(void *unused)
{
    (void)unused;
    control_request(write_for_signal);
}

void dump_on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    if (process_is_owner())
        call_on_handler_stack(request_dump, NULL);
}
