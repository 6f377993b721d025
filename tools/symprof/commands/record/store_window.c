#include "commands/record/store_window.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/proc.h"
#include "follow/tracker.h"
#include "follow/untrusted.h"
#include "format/live_writer.h"
#include "input/file.h"
#include "outside/code_files.h"
#include "util/text.h"

struct store_window {
    struct tracker *tracker;
    enum stream stream;
    struct stretch_sum sum;
    int64_t read_ns;

    /* Only for a process. */
    pid_t pid;
    struct live_header header;
    const char *store, *root;
    int working_folder;      /* its link in /proc goes with the process, before the last reading */
    struct key_table family; /* int64_t pids, as the stores have them */
    struct code_files files;
};

static bool read_header(const char *path, struct live_header *header)
{
    struct live_header stored;
    struct stat status;
    int fd = stat(path, &status) == 0 ? open_listed_file(AT_FDCWD, path, &status) : -1;

    if (fd < 0)
        return false;

    size_t size = copy_from_file(fd, &stored, sizeof(stored));
    close(fd);
    return live_header_read(header, &stored, size) == NULL;
}

/* A program may also map the store of another, as symprof does. */
static void note_store(const struct mapped_range *range, void *argument)
{
    struct store_window *window = argument;
    struct live_header header;

    if (window->store || !ends_with(range->path, LIVE_SUFFIX))
        return;

    /* After a chroot, the path counts from our own root. */
    const char *paths[] = {intern_format("%s%s", window->root, range->path), range->path};
    for (size_t i = 0; !window->store && i < COUNT_OF(paths); i++) {
        if (read_header(paths[i], &header) && header.frequency && header.end == LIVE_END_OPEN &&
            !header.growth_errno &&
            (header.clock == LIVE_CLOCK_WALL) == (window->stream == STREAM_WALL) &&
            live_find_writer(&header, window->pid) == window->pid) {
            window->store = intern(paths[i]);
            window->header = header;
        }
    }
}

static const char *variable_of(pid_t pid, const char *prefix)
{
    char path[PROC_PATH_SIZE], *entry = NULL;
    FILE *file = fopen(proc_path(path, pid, "/environ"), "re");
    const char *value = NULL;

    for (size_t capacity = 0; file && !value && getdelim(&entry, &capacity, '\0', file) > 0;)
        value = starts_with(entry, prefix) ? intern(entry + strlen(prefix)) : NULL;
    free(entry);
    if (file)
        fclose(file);
    return value;
}

/* The names that the process's children write under, as it does. */
static string_list list_names(const struct store_window *window)
{
    static const char *const variables[] = {"CPUPROFILE=", "WALLPROFILE="};
    const char *name = finished_name(window->store);
    const char *suffix = strstr(base_name(name), intern_format("_%u", window->header.pid));
    string_list names = {0};

    ARRAY_PUSH(names, suffix ? intern_bytes(name, (size_t)(suffix - name)) : name);
    /* A store in CPUPROFILE_LIVE_DIR does not show the profile's name. */
    for (size_t i = 0; starts_with(base_name(name), LIVE_TARGET_PREFIX) && i < COUNT_OF(variables);
         i++) {
        const char *value = variable_of(window->pid, variables[i]);

        if (value && *value)
            ARRAY_PUSH(names, *value == '/' ? intern_format("%s%s", window->root, value)
                                            : intern_format("/proc/self/fd/%d/%s",
                                                            window->working_folder, value));
    }
    return names;
}

static struct store_window *new_window(bool wall)
{
    struct store_window *window = xcalloc(1, sizeof(*window));

    window->stream = wall ? STREAM_WALL : STREAM_CPU;
    window->working_folder = -1;
    return window;
}

struct store_window *window_on_process(pid_t pid, bool wall)
{
    struct store_window *window = new_window(wall);

    window->pid = pid;
    window->root = intern(hold_root(&window->files, live_thread_of(pid)));
    visit_mapped_ranges(live_thread_of(pid), note_store, window);
    if (!window->store) {
        window_close(window);
        return NULL;
    }

    char path[PROC_PATH_SIZE];
    window->working_folder = open(proc_path(path, live_thread_of(pid), "/cwd"), O_PATH | O_CLOEXEC);

    string_list names = list_names(window);
    window->tracker = tracker_open(&names, names.count > 1 ? directory_name(window->store) : NULL);
    free((void *)names.items);
    complain("process %d has libsampler in it, so the samples come from its store %s, at its own "
             "%u Hz",
             pid, base_name(window->store), window->header.frequency);
    return window;
}

struct store_window *window_on_name(const char *name, bool wall)
{
    struct store_window *window = new_window(wall);

    window->tracker = tracker_open(&(string_list){&name, 1, 1}, NULL);
    return window;
}

static void hold_file(const struct mapped_range *range, void *argument)
{
    struct store_window *window = argument;

    if (range->is_code)
        find_code_file(&window->files, window->pid, window->root, range);
}

static void look_at_family(struct store_window *window)
{
    pid_list family = list_descendants(window->pid, &(pid_list){0});

    ARRAY_PUSH(family, window->pid);
    for (size_t i = 0; i < family.count; i++) {
        int64_t pid = read_task_status(family.items[i]).inner_pid;

        key_table_add(&window->family, &pid, sizeof(pid), NULL);
    }
    free(family.items);
    visit_mapped_ranges(window->pid, hold_file, window);
}

static bool is_in_family(const struct store_window *window, const int64_t *pid)
{
    return key_table_find(&window->family, pid, sizeof(*pid)) != NO_ID;
}

/* All that a run's first process has started is of that run, however briefly it lived. */
static bool is_wanted(struct store_window *window, const struct process *process)
{
    if (!window->pid)
        return true;
    if (strtoull(process->run, NULL, 16) != window->header.run)
        return false;
    if (is_in_family(window, &process->parent_pid))
        key_table_add(&window->family, &process->pid, sizeof(process->pid), NULL);
    return window->header.flags & LIVE_FLAG_ROOT || is_in_family(window, &process->pid);
}

static void take_stretch(void *target, enum stream stream, struct profile *stretch,
                         const struct origin *origin)
{
    struct store_window *window = target;
    struct process *process = stretch->processes.items;
    struct error error;

    (void)origin;
    if (!window->read_ns || stream != window->stream || !is_wanted(window, process))
        return;
    process->root_folder = window->root;
    if (window->store)
        process->directory = directory_name(window->store);
    if (!stretch_sum_take(&window->sum, stretch, &error))
        complain("left out some samples: %s", error.text);
}

void window_read(struct store_window *window)
{
    if (window->pid)
        look_at_family(window);
    window->read_ns =
        tracker_read(window->tracker, (struct stretch_sink){take_stretch, window}, window->read_ns);
}

void window_finish(struct store_window *window, struct profile *profile, const char **symbol_path)
{
    window_read(window);
    stretch_sum_finish(&window->sum, profile);
    if (!profile->types.count)
        profile_add_cpu_types(profile);
    for (size_t i = 0; i < profile->processes.count; i++)
        profile->processes.items[i].began_earlier = true;
    lead_to_files(&window->files, profile);
    *symbol_path = window->root;
}

void window_close(struct store_window *window)
{
    if (window->tracker)
        tracker_close(window->tracker);
    if (window->working_folder >= 0)
        close(window->working_folder);
    stretch_sum_release(&window->sum);
    key_table_release(&window->family);
    code_files_release(&window->files);
    free(window);
}
