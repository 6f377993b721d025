#include "output/destination.h"

#include "base/hash.h"

#include <errno.h>

int add_absolute_path(struct text *path, const char *name)
{
    if (!*name)
        return -ENOENT;
    if (*name != '/') {
        long size = SYS(SYS_getcwd, path->data, path->capacity);

        if (size < 0 || path->data[0] != '/')
            return size < 0 ? (int)size : -ENOENT;
        path->length = (size_t)size - 1;
        text_add(path, path->length > 1 ? "/" : "");
    }
    text_add(path, name);
    return path->cut ? -ENAMETOOLONG : 0;
}

int destination_for_name(struct destination *destination, const char *name)
{
    struct text base = text_in(destination->base, sizeof destination->base - MAX_NAME_SUFFIX);

    destination->run =
        hash_add(hash_add(0, (uint64_t)sys_clock_ns(CLOCK_REALTIME)), (uint64_t)sys_getpid());
    destination->is_root = true;
    destination->follows_exec = destination->has_pid_suffix = false;
    return add_absolute_path(&base, name);
}

struct text destination_add_suffix(struct destination *destination, const char *suffix)
{
    struct text base = {destination->base, sizeof destination->base - MAX_NAME_SUFFIX,
                        text_length(destination->base), false};

    text_add(&base, suffix);
    destination->name_length = base.length;
    return base;
}

bool path_has_no_neighbours(const char *path)
{
    return (text_starts_with(path, "/dev/") && text_find_last(path, '/') == path + 4) ||
           text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/");
}
