#include "commands/agent/naming/surroundings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/proc.h"
#include "follow/untrusted.h"
#include "util/clock.h"

enum { FRESH_SECONDS = 60, LASTING_SECONDS = 300 };

struct root_folder {
    int64_t pid_namespace;
    int fd;
    double found_at;
};

static int open_link(const struct origin *origin, const char *name)
{
    char path[PROC_PATH_SIZE];

    return origin->pid ? open(proc_path(path, origin->pid, name), O_PATH | O_CLOEXEC) : -1;
}

int open_program(const struct origin *origin)
{
    return open_link(origin, "/exe");
}

static bool shares_with_us(int pid, const char *name)
{
    char path[PROC_PATH_SIZE];
    struct stat ours, theirs;

    return stat(proc_path(path, 0, name), &ours) == 0 &&
           stat(proc_path(path, pid, name), &theirs) == 0 && is_same_inode(&ours, &theirs);
}

static void close_root(const struct root_folder *root)
{
    if (root->fd >= 0)
        close(root->fd);
}

int find_root_folder(struct root_folders *roots, const struct origin *origin, int64_t pid_namespace,
                     bool is_needed)
{
    struct root_folder *root = NULL;

    for (size_t i = 0; i < roots->known.count; i++)
        if (roots->known.items[i].pid_namespace == pid_namespace)
            root = &roots->known.items[i];
    if (!origin->pid ||
        (root && !is_needed && monotonic_seconds() - root->found_at < FRESH_SECONDS))
        return root ? root->fd : -1;

    bool is_ours = shares_with_us(origin->pid, "/ns/mnt") && shares_with_us(origin->pid, "/root");
    struct root_folder found = {pid_namespace, is_ours ? -1 : open_link(origin, "/root"),
                                monotonic_seconds()};
    if (root && found.fd < 0 && !is_ours)
        return root->fd;
    if (root) {
        close_root(root);
        *root = found;
    } else {
        ARRAY_PUSH(roots->known, found);
    }
    return found.fd;
}

void root_folders_expire(struct root_folders *roots)
{
    size_t kept = 0;

    for (size_t i = 0; i < roots->known.count; i++) {
        if (monotonic_seconds() - roots->known.items[i].found_at < LASTING_SECONDS)
            roots->known.items[kept++] = roots->known.items[i];
        else
            close_root(&roots->known.items[i]);
    }
    roots->known.count = kept;
}

void root_folders_release(struct root_folders *roots)
{
    for (size_t i = 0; i < roots->known.count; i++)
        close_root(&roots->known.items[i]);
    free(roots->known.items);
}
