#include "output/open_window.h"

#include "base/files.h"
#include "base/proc.h"
#include "format/metadata.h"
#include "output/live_name.h"

enum { MAX_GENERATIONS = 64 };

struct search {
    size_t folder_length; /* in the base, with its slash */
    const struct destination *own;
    struct destination *joined;
    struct open_window *window;
    /* This process and its ancestors, read on first need. */
    struct {
        uint64_t pid, birth;
    } line[MAX_GENERATIONS];
    size_t generations;
};

static size_t generation_of(struct search *search, uint64_t pid)
{
    for (int next = search->generations ? 0 : sys_getpid();
         next > 0 && search->generations < MAX_GENERATIONS;) {
        struct proc_stat stat = proc_stat_of(next);

        search->line[search->generations].pid = (uint64_t)next;
        search->line[search->generations++].birth = stat.birth;
        next = stat.parent_pid;
    }
    for (size_t i = 0; i < search->generations; i++) {
        if (search->line[i].pid == pid)
            return i;
    }
    return MAX_GENERATIONS;
}

static bool take_number_after(const char **at, char sign, uint64_t *number)
{
    if (**at != sign || (*at)[1] < '0' || (*at)[1] > '9')
        return false;
    ++*at;
    *number = text_take_number(at, 10);
    return true;
}

static bool is_open_above(struct search *search, const char *path, struct live_header *header)
{
    enum writer_state state;

    if (!live_name_inspect(path, header, &state))
        return false;

    size_t generation = generation_of(search, header->pid);
    return generation < MAX_GENERATIONS &&
           search->line[generation].birth == header->process_birth &&
           (generation ? state == WRITER_RUNNING : header->end == LIVE_END_EXEC);
}

/* The live files of a window are NAME[_PID].NUMBER[_PID[_N]].live. */
static bool examine(const char *file, void *argument)
{
    struct search *search = argument;
    const char *name = search->own->base + search->folder_length, *at = file;
    uint64_t pid = 0, number, attempt;
    struct live_header header;

    if (!text_starts_with(file, name))
        return false;
    at += text_length(name);
    take_number_after(&at, '_', &pid);
    if (!take_number_after(&at, '.', &number))
        return false;

    size_t base_length = search->folder_length + (size_t)(at - file);
    if (take_number_after(&at, '_', &pid))
        take_number_after(&at, '_', &attempt);
    if (!text_starts_with(at, LIVE_SUFFIX) ||
        (pid && generation_of(search, pid) == MAX_GENERATIONS))
        return false;

    struct text path = {search->joined->base, sizeof search->joined->base - MAX_NAME_SUFFIX,
                        search->folder_length, false};
    text_add(&path, file);
    if (path.cut || !is_open_above(search, path.data, &header))
        return false;
    path.data[base_length] = '\0';
    search->joined->run = header.run;
    search->joined->is_root = search->joined->has_pid_suffix = false;
    *search->window = (struct open_window){(unsigned)number, header.start_ns};
    return true;
}

bool find_open_window(const struct destination *own, struct destination *joined,
                      struct open_window *window)
{
    size_t folder_length = (size_t)(text_find_last(own->base, '/') + 1 - own->base);
    struct search search = {
        .folder_length = folder_length, .own = own, .joined = joined, .window = window};

    /* Each candidate's path is then built in place, after the folder's. */
    text_copy(joined->base, folder_length + 1, own->base);
    return find_in_folder(joined->base, examine, &search);
}
